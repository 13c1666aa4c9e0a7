"Whether a result of ours is Base's: the same number, or an array that holds the same."
agrees(actual, expected) =
    expected isa AbstractArray ? holds(actual, expected) : actual === expected

function test_reductions(device)
    on(A) = DeviceArray(A; device)
    # Small whole numbers make sums exact, in whatever order they are added.
    A = Float64.(rand(Xoshiro(1), -9:9, 70, 50))
    D = on(A)

    @testset "IxView.reduce stays on the device" begin
        total = IxView.reduce(+, D)
        @test total isa DeviceArray{Float64,0} && IxView.device(total) == device
        @test total[] === sum(A)
        for dims in (1, 2, (1, 2))
            @test holds(IxView.reduce(+, D; dims), sum(A; dims))
        end
    end

    @testset "Base's functions give Base's types" begin
        bytes = Int8[100, 100, -3]
        @test sum(D) === sum(A) && sum(D; init = 1) === sum(A; init = 1)
        @test sum(D; dims = 2) isa DeviceArray && holds(sum(D; dims = 2), sum(A; dims = 2))
        @test maximum(D) === maximum(A) && isnan(maximum(on([1.0, NaN, 2.0])))
        @test prod(on(bytes)) === prod(bytes)
        @test any(lazy.(D .> 8.0)) && !any(lazy.(D .> 9.0))
        @test sum(on(Float64[])) === 0.0
    end

    @testset "a bad index in a gathered sum is a fault" begin
        x = on([1.0, 2.0, 4.0])
        @test sum(ixview(x, on([3, 1, 3]))) === 9.0
        fault = fault_of(() -> sum(ixview(x, on([3, 0, 3]))))
        @test (fault.index, fault.position, fault.operation) == (0, 2, "reduce(add)")
    end

    @testset "a functor combines, with an init" begin
        source = """
            double f(double a, double b) {
                if (a == 99 || b == 99)
                    fail(3);
                return a + b;
            }
            """
        f = Functor(source, "f")
        @test IxView.reduce(f, D; init = 5)[] === sum(A) + 5
        @test_throws "needs an `init`" IxView.reduce(f, D)
        fault = fault_of(() -> IxView.reduce(f, on([99.0, 1.0]); init = 0))
        @test (fault.code, fault.position) == (3, 0)
        @test occursin("code 3 (the result means nothing)", sprint(showerror, fault))
    end

    # What follows tests the package's own rules, and would cost a GPU hundreds of kernels.
    device == IxView.cpu() || return

    @testset "$T" for T in (Bool, Int8, UInt16, Int64, Float16, Float32, ComplexF64)
        B = T === Bool ? [true false true; true true true] : T[1 2 3; 4 0 2]
        v = ixview(B, [1, 2], :)
        functions = T === Bool ? Any[sum, prod, minimum, any, all] : Any[sum, prod]
        T <: Real && push!(functions, maximum)
        for f in functions, dims in (:, 2)
            @test agrees(f(v; dims), f(B; dims))
        end
        @test reduce(+, v) === reduce(+, B) && reduce(*, v) === reduce(*, B)
        @test IxView.reduce(+, B)[] === sum(B) && IxView.reduce(*, B)[] === prod(B)
    end

    @testset "dims, init and functions are Base's" begin
        B = reshape(Int8.(100:123), 2, 3, 4)
        for v in (on(B), ixview(B, :, [1, 2, 3], :)), f in Any[
                x -> sum(x; dims = (3, 1, 3)),
                x -> sum(x; dims = 2:5),
                x -> sum(x; dims = ()),
                x -> reduce(+, x; dims = 3),
                x -> sum(x; init = 0.5f0),
                x -> sum(x; dims = 1, init = 0.5),
                x -> minimum(x; dims = 2, init = Int8(110)),
                x -> maximum(x; dims = 2, init = 0),
                x -> sum(x; init = 1 // 2),
                x -> sum(abs2, x),
                x -> maximum(Float32, x; dims = 1),
                x -> sum(count_ones, x; dims = 3),
                x -> reduce(-, x),
                x -> extrema(x),
                x -> any(iszero, x; dims = 1),
                x -> all(isodd, x),
            ]
            @test agrees(f(v), f(B))
        end
        @test sum(ixview(B, :, [1], :); dims = 1) isa Array
        @test mapreduce(k -> [k], vcat, on([1, 2])) isa Vector
        @test sum(ixview(B, 1, 1, 1)) === 100
        @test_throws ArgumentError sum(D; dims = 0)
        @test_throws TypeError any(D)
    end

    @testset "no elements, and skipped ones" begin
        E = zeros(0, 2)
        @test typeof(thrown(() -> minimum(on(E)))) == typeof(thrown(() -> minimum(E)))
        @test holds(prod(on(E); dims = 1), [1.0 1.0]) && all(on(Bool[])) && !any(on(Bool[]))
        @test_throws "no elements" IxView.reduce(min, E)
        @test holds(IxView.reduce(min, E; dims = 1, init = 3), [3.0 3.0])
        @test IxView.reduce(+, E; init = 3)[] === 3.0
        @test IxView.reduce(|, [false, true])[] && !IxView.reduce(&, [false, true])[]
        @test minimum(ixview([5, 7], [2, 0]; mode = :skip)) === 7
    end
end

function test_algebra(device)
    on(A) = DeviceArray(A; device)
    @test dot(on([1.0 2; 3 4]), ixview(on([5.0, 6]), [1, 1, 2, 2])) === 56.0
    @test dot(on([1.0 + 2im]), on([3.0im])) === dot([1.0 + 2im], [3.0im])
    @test dot(on(Float64[]), on(Float64[])) === 0.0
    @test_throws DimensionMismatch dot(on([1.0]), on([1.0, 2.0]))
    for x in ([3, 4], [3e200, 4e200], [3e-200, 4e-200], [0.0], Float64[], [NaN, 1])
        @test isequal(norm(on(x)), norm(x))
    end
    @test norm(on([3.0, -4.0]), 1) === 7.0
end
