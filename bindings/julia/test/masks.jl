function test_masks(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(7)
    x, y, m = Float64.(rand(rng, -9:9, 131)), Float64.(rand(rng, 1:9, 131)), rand(rng, Bool, 131)
    none = zeros(Bool, 131)

    @testset "a mask is $name" for (name, mask_of) in (
        "a Vector{Bool}" => _ -> Vector(x .> 0),
        "a BitVector" => _ -> x .> 0,
        "a DeviceArray" => _ -> on(Vector(x .> 0)),
        "lazy" => D -> lazy.(D .> 0),
        "partly missing" => _ -> [v < 0 ? missing : v > 0 for v in x],
    )
        D = on(x)
        @test holds(ixview(D, mask_of(D)), x[x .> 0])
        ixview(D, mask_of(D)) .+= 1
        @test holds(D, [v > 0 ? v + 1 : v for v in x])
    end

    @testset "scalars, the same mask and totals need no positions" begin
        D, Y, M, expected = on(x), on(y), on(m), copy(x)
        IxView.BYTES_ALLOCATED[] = 0
        @ixviews D[D .< 0] .= 0
        @ixviews D[M] .+= Y[M]
        fill!(ixview(Y, M), 5)
        @test sprint(show, ixview(D, M)) == "IxView.MaskedView{Float64, 1} on $device, checked"
        @test IxView.BYTES_ALLOCATED[] == 0
        expected[expected .< 0] .= 0
        expected[m] .+= y[m]
        @test sum(ixview(D, M)) == IxView.reduce(+, ixview(D, M))[] == sum(expected[m])
        @test IxView.BYTES_ALLOCATED[] == 2sizeof(Float64)
        @test holds(D, expected) && holds(Y, ifelse.(m, 5.0, y))
    end

    @testset "other uses have only the kept elements" begin
        D, expected, each = on(x), copy(x), rand(rng, count(m))
        v = ixview(D, on(m))
        @test size(v) == (count(m),) && holds(copy(v), x[m]) && holds(D[m], x[m])
        v .= on(each)
        expected[m] .= each
        @test holds(D, expected)
        @test_throws DimensionMismatch v .= on(x)
    end

    @testset "a mask selects along one axis of several" begin
        A, rows = Float64.(reshape(1:12, 4, 3)), [true, false, true, false]
        D = on(A)
        ixview(D, rows, :) .+= [10.0 20.0 30.0]
        A[rows, :] .+= [10.0 20.0 30.0]
        @test holds(D, A) && holds(ixview(D, rows, :), A[rows, :])
    end

    # What follows tests the package's own rules, and would cost a GPU many kernels.
    device == IxView.cpu() || return

    A = reshape(collect(1:24), 2, 3, 4)
    a, b, c = [false, true], BitVector([1, 0, 1]), [true, true, false, true]
    @testset "indices $k are Base's" for (k, I) in enumerate((
        (A .> 9,),
        (vec(A .> 9),),
        (a, b, c),
        (2, b, [4, 1, 4]),
        ([1 2; 2 1], b, 2),
        (a .| b', 2:3),
        (:, falses(3), :),
    ))
        D, expected = on(A), copy(A)
        v = ixview(D, I...)
        @test holds(v, A[I...]) && sum(v) == sum(A[I...])
        each = rand(rng, 1:9, size(v))
        for operand in (100, each)
            v .+= operand
            view(expected, I...) .+= operand
        end
        @test holds(D, expected)
    end

    @testset "Base's functions never see the dropped elements" begin
        v, kept = ixview(y, m), y[m]
        for f in Any[length, minimum, collect, sort, last, first ∘ iterate]
            @test f(v) == f(kept)
        end
        @test sum(inv, v) ≈ sum(inv, kept) && sum(z -> z + 1, v) == sum(kept .+ 1)
        @test v .+ 1 == kept .+ 1 && v[[2, 1]] == kept[[2, 1]] && sum(v; dims = 1) == [sum(kept)]
        @test all(ixview(m, m)) && !any(ixview(m, .!m))
        @test sum(ixview(y, none)) === 0.0 && prod(ixview(y, none)) === 1.0
        @test minimum(ixview(y, none); init = Inf) === Inf
        @test_throws "reducing over an empty" minimum(ixview(y, none))
        @test_throws "no min of no elements" IxView.reduce(min, ixview(y, none))
    end

    @testset "sources with another mask, or of one element" begin
        z = [1, 2, 3, 4]
        @ixviews z[[true, true, false, false]] .= z[[false, false, true, true]]
        @test z == [3, 4, 3, 4]
        @ixviews z[z .> 3] .= [7]
        @test z == [3, 7, 3, 7]
        D = on(z)
        D[z .== 3] = [1, 2]
        D[z .== 7] .= 0
        @test holds(D, [1, 0, 2, 0])
    end

    @testset "nothing faults, and nothing is called, where the mask is false" begin
        z, by = [8, 8, 8], [2, 0, 4]
        IxView.BYTES_ALLOCATED[] = 0
        @ixviews z[by .!= 0] .÷= by[by .!= 0]
        @test z == [4, 8, 2] && IxView.BYTES_ALLOCATED[] == 0
        w = [4.0, -1.0]
        @ixviews w[w .> 0] .= Functor(sqrt).(w[w .> 0])
        @test w == [2, -1]
    end

    @testset "@ixviews leaves to Base a mask that does not fuse" begin
        z, names, flags = [1, 2, 3], ["a", "b", "a"], trues(3)
        @ixviews z[names .== "a"] .= 0
        @ixviews z[[1, 5, missing] .> 2] .+= 1
        @ixviews flags[z .> 0] .= false
        @test z == [0, 3, 0] && flags == [true, false, true]
    end

    @testset "a BitVector is read in place, at each use" begin
        z, flags = [1, 2, 3], falses(3)
        v = ixview(z, flags)
        flags[2] = true
        v .= 0
        @test z == [1, 0, 3]
        push!(flags, true)
        @test_throws "resized" v .= 0
    end

    @testset "wrong masks" begin
        @test_throws BoundsError ixview(x, [true])
        @test_throws BoundsError ixview(zeros(2, 3), trues(3, 2))
        @test_throws "at least one axis" ixview(x, fill(true))
    end
end

function test_foreign_masks()
    x, m = CuArray([1.0, -2.0, 3.0]), CuArray([true, false, true])
    ixview(x, m) .+= 1
    @ixviews x[x .< 0] .= 0
    @test holds(x, [2.0, 0.0, 4.0])
    kept = copy(ixview(x, m))
    @test kept isa CuArray && holds(kept, [2.0, 4.0])
    @test holds(IxView.filter(x, m), [2.0, 4.0])
    @test IxView.compact!(x, x, m)[] == 2 && holds(x, [2.0, 4.0, 4.0])
end
