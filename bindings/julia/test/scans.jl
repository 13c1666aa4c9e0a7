function test_scans(device)
    on(A) = DeviceArray(A; device)
    # Small whole numbers make sums exact, in whatever order they are added.
    A = Float64.(rand(Xoshiro(3), -9:9, 700, 5, 3))
    D = on(A)

    @testset "Base's scans stay on the device" begin
        @test cumsum(vec(D)) isa DeviceArray && holds(cumsum(vec(D)), cumsum(vec(A)))
        for dims in 1:4
            @test holds(cumsum(D; dims), cumsum(A; dims))
        end
        @test holds(cumprod(on([2.0 3; -1 0.5]); dims = 2), [2.0 6; -1 -0.5])
        @test holds(accumulate(+, D; init = 5), accumulate(+, A; init = 5))
        @test holds(cumsum!(similar(D), D; dims = 2), cumsum(A; dims = 2))
        special = [-0.0, -0.0, 0.0, -0.0, NaN, 1.0]
        for op in (+, min, max), x in (special, -special)
            @test holds(accumulate(op, on(x)), accumulate(op, x))
        end
    end

    @testset "ours can be exclusive, and passes over what is skipped" begin
        counts = on([2, 0, 3])
        @test holds(IxView.accumulate(+, counts; exclusive = true), [0, 2, 2])
        @test holds(IxView.accumulate(+, on(Int8[100, 100])), [100, 200])
        @test holds(IxView.accumulate(max, counts; exclusive = true), [typemin(Int), 2, 2])
        @test holds(IxView.accumulate(*, ixview(counts, [3, 0, 1]; mode = :skip)), [3, 3, 6])
        @test fault_of(() -> cumsum(ixview(counts, [1, 4]))).index == 4
    end

    # What follows tests the package's own rules, and would cost a GPU many kernels.
    device == IxView.cpu() || return

    @testset "the types of $T" for T in (Bool, Int8, Float16)
        x = T === Bool ? [true, true, false, true] : T[100, 100, 1, -1]
        v, ops = on(x), T === Bool ? Any[+, |, &] : Any[+]
        @test holds(cumsum(v), cumsum(x)) && holds(cumprod(v), cumprod(x))
        for op in ops
            @test holds(accumulate(op, v), accumulate(op, x))
        end
    end

    @testset "keywords and other operators are Base's" begin
        B = [100 100 -3; 7 9 1]
        for f in Any[
            x -> accumulate(min, x; dims = 1, init = 8.5),
            x -> accumulate(+, x; dims = 3, init = 1),
            x -> accumulate(-, x; dims = 2),
            x -> cumsum(x[:, 1:0]; dims = 2),
            x -> cumsum!(zeros(Int, 6), vec(x)),
            x -> accumulate!(+, zeros(2, 3), x; dims = 2),
        ]
            @test holds(f(on(B)), f(B))
        end
        v = on(B)
        fill!(accumulate(+, v; dims = 3, init = 1), 0)
        @test holds(v, B)
        x = [1, 2, 3]
        @test cumsum(ixview(x, x .> 1))::Vector == [2, 5]
        cumsum!(ixview(x, 3:-1:1), ixview(x, :))
        @test x == [6, 3, 1]
    end

    @testset "wrong arguments" begin
        @test_throws ArgumentError cumsum(D; dims = 0)
        @test_throws UndefKeywordError cumsum(D)
        @test_throws "needs `dims`" accumulate!(+, similar(D), D)
        @test_throws DimensionMismatch cumsum!(zeros(2), vec(D))
        @test_throws "cannot combine Float64 by -" IxView.accumulate(-, D)
    end
end
