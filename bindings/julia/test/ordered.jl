# `holds` compares with `isequal`, so bit for bit. Base's loops run in column-major order.

"Numbers of many sizes, whose sum depends on the order."
uneven(rng, size...) = randn(rng, size...) .* exp2.(rand(rng, -12:12, size...))

function test_ordered(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(7)
    forms = ("plain" => (i, _) -> on(i), "prepared" => (i, extent) -> prepare(on(i), extent))

    @testset "$name" for (name, index) in forms
        @testset "sums into $T are Base's" for T in (Float64, Float32)
            expected, i, w = randn(rng, T, 50), rand(rng, 1:50, 5000), uneven(rng, 5000)
            x, backwards = on(expected), copy(expected)
            ixview(x, index(i, 50), ordered = true) .+= on(w)
            view(expected, i) .+= w
            view(backwards, reverse(i)) .+= reverse(w)
            @test holds(x, expected)
            @test expected != backwards
        end

        @testset "the last assignment wins" begin
            expected, i, w = zeros(50), rand(rng, 1:50, 5000), randn(rng, 5000)
            x = on(expected)
            ixview(x, index(i, 50), ordered = true) .= on(w)
            view(expected, i) .= w
            @test holds(x, expected)
        end

        @testset "the order is column-major" begin
            expected, w = zeros(5, 4), uneven(rng, 60, 70)
            M, I = on(expected), rand(rng, 1:20, 60, 70)
            i, j = rand(rng, 1:5, 60), rand(rng, 1:4, 70)
            ixview(M, index(I, 20), ordered = true) .+= on(w)
            view(expected, I) .+= w
            @test holds(M, expected)
            ixview(M, index(i, 5), index(j, 4), ordered = true) .-= on(w)
            view(expected, i, j) .-= w
            @test holds(M, expected)
            ixview(M, index(i, 5), :, ordered = true) .+= on(w[:, 1:4])
            view(expected, i, :) .+= w[:, 1:4]
            @test holds(M, expected)
        end

        @testset "a fused source is rounded before it is added" begin
            expected, y, w = zeros(50), randn(rng, 30), uneven(rng, 5000)
            out, dst, src = on(expected), rand(rng, 1:50, 5000), rand(rng, 1:30, 5000)
            ixview(out, index(dst, 50), ordered = true) .+= on(w) .* ixview(on(y), index(src, 30))
            view(expected, dst) .+= w .* y[src]
            @test holds(out, expected)
        end

        @testset "a scalar is added once for each repeat, at a view's first use and later" begin
            expected, i = randn(rng, 3), rand(rng, 1:3, 5000)
            x = on(expected)
            v = ixview(x, index(i, 3); ordered = true)
            for _ in 1:2
                v .+= 0.1
                view(expected, i) .+= 0.1
                @test holds(x, expected)
            end
        end
    end

    @testset "Float16 sums round once, unless ordered: $ordered" for ordered in (false, true)
        i, expected = ones(Int, 5000), Float16[ordered ? 0 : 5000]
        ordered && (view(expected, i) .+= 1)
        borrowed = device == IxView.cpu() ? identity : CuArray
        for place in (on, borrowed), source in (Float16(1), on(ones(Float16, 5000)))
            x = place(Float16[0])
            ixview(x, i, ordered = ordered) .+= source
            @test holds(x, expected)
        end
    end

    @testset "a scalar is added once for each repeat in borrowed memory, which takes one call" begin
        expected, i = randn(rng, 3), rand(rng, 1:3, 5000)
        x = device == IxView.cpu() ? copy(expected) : CuArray(expected)
        ixview(x, i, ordered = true) .+= 0.1
        view(expected, i) .+= 0.1
        @test holds(x, expected)
    end

    @testset "views of an ordered view are ordered, and its parent is not" begin
        is_ordered(v) = endswith(repr(v), ", ordered")
        expected, i, w = zeros(5), rand(rng, 1:5, 600), uneven(rng, 600)
        x = on(expected)
        plain = ixview(x, on(i))
        v = ixview(plain, :; ordered = true)
        @test all(is_ordered, (v, view(v, 2:9), ixview(v, [1, 1]), reshape(v, 2, :), transpose(v)))
        @test !any(is_ordered, (plain, ixview(plain, [1]), lazy.(v .+ 1)))
        v .= plain .+ on(w)
        view(expected, i) .+= w
        view(v, 600:-1:1) .+= on(w)
        view(expected, reverse(i)) .+= w
        @test holds(x, expected)
    end

    @testset "a reproducible view gives the same bits on each run, and so do views of it" begin
        expected, i, w = zeros(5), rand(rng, 1:5, 5000), uneven(rng, 5000)
        x, W = on(expected), on(w)
        v = ixview(x, on(i); reproducible = true)
        @test all(u -> endswith(repr(u), ", reproducible"), (v, view(v, 2:9), ixview(v, [1, 1])))
        @test endswith(repr(ixview(v, :; ordered = true)), ", ordered")
        sums() = (fill!(x, 0); v .+= W; ixview(x, i, reproducible = true) .+= 0.1; Array(x))
        view(expected, i) .+= w .+ 0.1
        @test sums() == sums() ≈ expected
        v .= W
        view(expected, i) .= w
        @test holds(x, expected)
    end

    @testset "a chain that would round differently is refused" begin
        x, n = on([1.0]), on([1])
        v, u = ixview(x, [1, 1]; ordered = true), ixview(n, [1, 1]; ordered = true)
        @test_throws "v .+= a .- b" v .= v .+ 0.1 .- 0.3
        v .= max.(max.(v, 2.0), 3.0)
        u .= u .+ 5 .- 2
        @test holds(x, [3.0]) && holds(n, [7])
    end

    @testset "a bad index is the ordinary fault" begin
        x = on(zeros(2))
        fault = fault_of(() -> ixview(x, on([2, 3, 2]), ordered = true) .+= on([1.0, 2.0, 4.0]))
        @test (fault.index, fault.position, fault.count) == (3, 2, 1)
        @test holds(x, [0.0, 5.0])
    end
end
