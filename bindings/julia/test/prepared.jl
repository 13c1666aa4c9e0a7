function test_prepared(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(5)
    kinds = Any[
        "random" => rand(rng, 1:12, 40),
        "sorted" => sort(rand(rng, 1:12, 40)),
        "a permutation" => randperm(rng, 12),
        "a range" => [11, 8, 5, 2],
        "a matrix" => rand(rng, Int16(1):Int16(12), 5, 8),
        "empty" => Int[],
    ]

    @testset "it says what it found, and selects what Base does: $name" for (name, i) in kinds
        p = prepare(on(i), 12)
        @test (size(p), length(p), ndims(p)) == (size(i), length(i), ndims(i))
        @test (IxView.extent(p), IxView.mode(p), IxView.device(p)) == (12, :checked, device)
        @test (issorted(p), allunique(p)) == (issorted(vec(i)), allunique(i))
        @test IxView.most_repeats(p) == maximum(k -> count(==(k), i), 1:12)
        @test IxView.isrange(p) == (name in ("a range", "empty"))
        @test IxView.isrange(p) ? sizeof(p) == 0 : 0 < sizeof(p) <= 16length(i)

        # Whole numbers, whose sums are the same in any order.
        expected, w = collect(1.0:12.0), Float64.(rand(rng, 1:9, size(i)))
        x = on(expected)
        @test holds(ixview(x, p), expected[i])
        ixview(x, p) .+= on(w)
        view(expected, i) .+= w
        v = ixview(x, p)
        for round in 1:2
            v .+= round
            view(expected, i) .+= round
        end
        @test holds(x, expected)
    end

    @testset "it goes wherever an index goes" begin
        i, j, w = [3, 1, 3], [2, 2, 4], [1.0, 2.0, 4.0]
        p, q = prepare(i, 3; device), prepare(j, 4; device)
        expected, y = reshape(collect(1.0:12.0), 3, 4), [10.0, 20.0, 30.0, 40.0]
        M = on(expected)
        ixview(M, p, :) .+= w
        view(expected, i, :) .+= w
        ixview(M, p, q) .*= 2
        view(expected, i, j) .*= 2
        @ixviews M[p, end] .= M[p, end] .- w .* on(y)[q]
        view(expected, i, 4) .-= w .* y[j]
        ixview(M, prepare([12, 5, 12], 12; device)) .+= 1
        view(expected, [12, 5, 12]) .+= 1
        @test holds(M, expected)
        @test holds(M[[2, 1], q], expected[[2, 1], j])
        @test holds(ixview(ixview(on(y), q), p), y[j][i])
        @test holds(ixview(on(y), ixview(on(j), p)), y[j[i]])
    end

    @testset "any array of integers can be prepared" begin
        x, i = on([10.0, 20.0, 30.0]), on([2, 1])
        @test holds(ixview(x, prepare(3:-2:1, 3; device)), [30.0, 10.0])
        @test holds(ixview(x, prepare(lazy.(i .+ 1), 3)), [30.0, 20.0])
        @test holds(ixview(x, prepare(ixview(i, [2, 2]), 3)), [10.0, 10.0])
        @test holds(ixview(x, prepare(fill(2), 3; device)), fill(20.0))
    end

    @testset "it is a copy, on the index's device unless another is named" begin
        i = [3, 1, 3]
        p, q = prepare(i, 3), prepare(i, 3; device)
        @test (IxView.device(p), IxView.device(q)) == (IxView.cpu(), device)
        empty!(fill!(i, 99))
        GC.gc(false)
        x = on(zeros(3))
        ixview(x, p) .+= 1
        ixview(x, deepcopy(q)) .+= 1
        wait(Threads.@spawn (ixview(x, q) .+= 1; IxView.synchronize()))
        @test holds(x, [3.0, 0.0, 6.0])
        @test copy(ixview(zeros(3), p)) isa Array
        @test copy(ixview(zeros(3), q)) isa DeviceArray
    end

    @testset "a bad index throws at once: $mode" for mode in (:checked, :strict, :inbounds)
        fault = (@test_throws IxView.BoundsError prepare(on([1 0; 2 5]), 4; mode)).value
        @test (fault.index, fault.position, fault.axis, fault.extent) == (0, 3, 1, 4)
        @test (fault.count, fault.operation) == (2, "prepare")
        @test length(prepare(on([1 4; 2 3]), 4; mode)) == 4
    end

    counts = (:skip => [0, 2, 0], :clip => [1, 2, 1], :wrap => [0, 3, 1])
    @testset "its mode is fixed: $mode" for (mode, expected) in counts
        p, x = prepare(on([0, 2, 5, 2]), 3; mode), on(zeros(3))
        ixview(x, p) .+= 1
        @test holds(x, Float64.(expected))
        ixview(x, p) .= ixview(x, p; mode) .+ 1
        @test holds(x, 2.0 .* expected)
        @test Compiled.plain(x, p) === Compiled.promised(x, p) === mode
        @test_throws "prepared with mode :$mode, not :checked" ixview(x, p; mode = :checked)
        M = on(zeros(3, 2))
        @test_throws ArgumentError ixview(M, p, [1]; mode = :strict)
        # The other indices do not take it over.
        @test IxView.mode(ixview(M, p, :)) === mode
        @test IxView.mode(ixview(M, p, [1])) === :checked
        @test_throws BoundsError ixview(M, p, 3)
    end

    @testset "it knows whether it is unique" begin
        x, once, twice = on([1.0, 2.0, 3.0]), prepare(on([3, 1, 2]), 3), prepare(on([3, 3]), 3)
        @ixviews x[once] .= 2 .* x[once] .+ 1
        @test holds(x, [3.0, 5.0, 7.0])
        @test_throws "unique = true" @ixviews x[twice] .= 2 .* x[twice] .+ 1
        @test_throws "a position 2 times" ixview(x, twice; unique = true)
        nested = ixview(ixview(x, [1, 1, 2]), once)
        @test_throws "unique = true" nested .= 2 .* nested .+ 1
    end

    @testset "misuse is refused" begin
        p = prepare(on([1, 2, 2]), 3)
        @test_throws DimensionMismatch ixview(on(zeros(4)), p)
        @test_throws DimensionMismatch ixview(Float64[], p)
        @test_throws "size 3, but axis 2 has size 2" ixview(on(zeros(3, 2)), :, p)
        @test_throws "only be an index" on(zeros(3)) .= p
        @test_throws "findall" prepare([true], 1)
        @test_throws "only integers" prepare([1.0], 1)
        @test_throws "only integers" prepare([CartesianIndex(1, 1)], 1)
        @test_throws "size -1" prepare([1], -1)
        @test_throws "size 0" prepare([1], 0; mode = :wrap)
        @test_throws "no mode :other" prepare([1], 1; mode = :other)
        if device != IxView.cpu()
            failure = @test_throws IxView.LibraryError ixview(zeros(3), p) .+= 1
            @test failure.value.code === :device
        end
    end

    @testset "show says what it is" begin
        p = prepare(on([3, 1, 3]), 4)
        line = "3-element IxView.Prepared for 1:4 on $device, checked"
        @test repr(p) == line
        @test repr("text/plain", p) == "$line\n  not sorted, up to 2 repeats, $(sizeof(p)) bytes"
    end
end
