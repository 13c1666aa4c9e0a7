function test_statements(device)
    on(A) = DeviceArray(A; device)

    @testset "adding a scalar through an index" begin
        start, idx = rand(Xoshiro(1), 10_000_000), collect(1:5_000_000)
        data, expected = on(start), copy(start)
        ixview(data, on(idx)) .+= 1.0
        ixview(data, idx) .+= 1.0
        view(expected, idx) .+= 1.0
        view(expected, idx) .+= 1.0
        IxView.synchronize()
        matches = Array(data) == expected # outside @test, which would print both
        @test matches
    end

    idx, w = [1, 1, 3, 1], [1.0, 2.0, 4.0, 8.0]
    @testset "repeats accumulate: $name" for (name, statement) in Any[
        "an update" => v -> v .-= w,
        "commuted" => v -> v .= w .* v,
        "a function" => v -> v .= max.(w, v),
        "a chain" => v -> v .= 2 .+ v .- w .+ 0.5,
        "a chain under @." => v -> @.(v = w * v * 2),
        "a quotient" => v -> v .= v ./ w .* 4,
    ]
        expected = [3.0, 5.0, 7.0]
        data = on(expected)
        statement(ixview(data, idx))
        statement(view(expected, idx))
        @test holds(data, expected)
    end

    @testset "other uses of the destination need unique indices" begin
        data = on([3.0, 5.0, 7.0])
        v = ixview(data, idx)
        @test_throws "unique = true" v .= v .* 2 .+ 1
        @test_throws "unique = true" v .= 1 .- v
        @test_throws "unique = true" v .+= v
        @test_throws "unique = true" v .= ixview(data, idx; mode = :clip) .+ 1
        u = ixview(data, [3, 1]; unique = true)
        u .= 1 .- u .* u
        @test holds(data, [-8.0, 5.0, -48.0])
    end

    @testset "a gather, a product and a scatter in one statement" begin
        out, x, src = on(zeros(3)), [10.0, 20.0], [2, 1, 2, 2]
        ixview(out, on(idx)) .+= on(w) .* ixview(on(x), on(src))
        expected = zeros(3)
        view(expected, idx) .+= w .* x[src]
        @test holds(out, expected)
    end

    @testset "broadcasting aligns leading axes" begin
        M, column, row = [1 2 3; 4 5 6], [10, 20], [100 200 300]
        D = on(M)
        @test holds(D .+ column .* on(row), M .+ column .* row)
        D .= reshape(column, 2, 1, 1)
        @test holds(D, [10 10 10; 20 20 20])
        @test_throws "size (3,) to size (2, 3)" D .= [1, 2, 3]
        @test_throws "sizes (2, 3) and (3,)" D .+ [1, 2, 3]
    end

    @testset "sources are read before any write" begin
        x = on([1, 2, 3, 4])
        ixview(x, 2:4) .+= ixview(x, 1:3)
        @test holds(x, [1, 3, 5, 7])
        ixview(x, [4, 3, 2, 1]) .= x
        @test holds(x, [7, 5, 3, 1])
        M = on([1 2; 3 4])
        M .+= transpose(M)
        @test holds(M, [2 5; 5 8])
    end

    @testset "an expression past the limit is refused" begin
        x = on([1.0, 2.0])
        @test_throws "the limit is 4096" foldl((e, _) -> lazy.(e .+ 1.0), 1:4100; init = x)
        @test holds(x, [1.0, 2.0])
    end
end

function test_macros(device)
    on(A) = DeviceArray(A; device)

    @testset "@inbounds" begin
        x, i = on(zeros(2)), [2, 2]
        forced = Base.JLOptions().check_bounds
        @test Compiled.plain(x, i) === (forced == 2 ? :inbounds : :checked)
        for f in (Compiled.promised, Compiled.with_keyword, Compiled.rewritten, Compiled.add!)
            @test f(x, i) === (forced == 1 ? :checked : :inbounds)
        end
        @test Compiled.explicit(x, i) === :checked
        @test holds(x, [0.0, 2.0])
    end

    @testset "@ixviews" begin
        x, i, calls = on([1.0, 2.0, 3.0]), [1, 1, 2], Ref(0)
        names, table = ["a", "b"], Dict(:i => i)
        @ixviews begin
            x[(calls[] += 1; table[:i])] .+= 1.0
            @. x[i + 1] *= 2
            x[begin:(end - 1)] .= (1:2) .+ 10
            x[end] += x[1]
            names[[false, true] .| false] .= "c"
            v = x[Int[3, 1]]
        end
        @test calls[] == 1 && names == ["a", "c"]
        @test v isa IxView.View
        @test holds(x, [11.0, 12.0, 17.0])
    end

    @testset "a fault names its line" begin
        x = on(zeros(2))
        fault, line = fault_of(() -> @ixviews x[[3]] .+= 1.0), @__LINE__
        @test fault.label == "$(@__FILE__):$line"
        @test fault_of(() -> ixview(x, [3]) .+= 1.0).label == ""
    end
end
