function test_views(device)
    on(A) = DeviceArray(A; device)
    A = reshape(collect(1:60), 3, 4, 5)
    D = on(A)

    @testset "selects what Base does: $I" for I in Any[
        (2, :, 5:-2:1),
        ([3, 1, 1], 2:3, UInt8[5, 2]),
        (:, Int16[1 4; 2 2], 3),
        ([60 1; 7 7],),
        (7:11:60,),
        ([CartesianIndex(3, 1), CartesianIndex(1, 4)], :),
        (2, [CartesianIndex(4, 5) CartesianIndex(1, 2)]),
        (CartesianIndex(2, 3), [4], 1),
        (CartesianIndices((2:3, 1:2)), 5),
        (Int[], :, 1),
        (3, 4, 5),
    ]
        @test holds(ixview(D, I...), collect(view(A, I...)))
    end

    @testset "views nest, and index one another" begin
        rows, picks = [3, 1, 3], [2, 3]
        v, expected = ixview(D, on(rows), :, 2), A[rows, :, 2]
        @test holds(ixview(v, picks, 4:-1:2), expected[picks, 4:-1:2])
        @test holds(ixview(v, [12, 5]), expected[[12, 5]])
        @test holds(ixview(D, ixview(on(rows), picks)), A[rows[picks]])
        @test holds(permutedims(v, (2, 1)), permutedims(expected))
        @test holds(reshape(transpose(v), 2, :), reshape(permutedims(expected), 2, :))
        @test holds(permutedims(D, (2, 3, 1)), permutedims(A, (2, 3, 1)))
        @test holds(on([1.0im, 2.0])', collect([1.0im, 2.0]'))
    end

    @testset "a rearranged view writes to its parent" begin
        M = on(zeros(Int, 3, 2))
        vec(transpose(ixview(M, [3, 1], :))) .= 1:4
        @test holds(M, [3 4; 0 0; 1 2])
    end

    @testset "an expression is an index, computed at each use" begin
        x, grid = on([0.1, 0.9, 0.6, 0.7]), on(zeros(4))
        cells = ixview(grid, lazy.(floor.(Int, x ./ 0.25) .+ 1))
        cells .+= 1.0
        @test holds(grid, [1.0, 0, 2, 1])
        x .= 0.3
        cells .+= 1.0
        @test holds(grid, [1.0, 4, 2, 1])
        i, j = on([1, 3]), on([4, 2])
        @test holds(ixview(D, lazy.(CartesianIndex.(i, j)), 5), [A[1, 4, 5], A[3, 2, 5]])
    end

    @testset "modes" begin
        x, strays = [10, 20, 30], [0, 2, 4, -4]
        d = on(x)
        @test holds(ixview(d, strays; mode = :clip), x[clamp.(strays, 1, 3)])
        @test holds(ixview(d, strays; mode = :wrap), x[mod1.(strays, 3)])
        @test holds(ixview(d, strays; mode = :skip), [0, 20, 0, 0])
        @test ixview(d, 7; mode = :clip)[] == 30
        ixview(d, 0:4, mode = :wrap) .+= 1
        @test holds(d, [12, 21, 32])
    end

    @testset "wrong arguments fail at once" begin
        @test_throws BoundsError ixview(D, 4, 1, 1)
        @test_throws BoundsError ixview(D, :, 2:5, 1)
        @test_throws BoundsError ixview(D, :, 1)
        @test_throws "not a Vector{Float64}" ixview(D, [1.0])
        @test_throws "`true` is not an index" ixview(D, true, 1, 1)
        @test_throws "no mode :clamp" ixview(D, [1]; mode = :clamp)
        @test_throws "axis 2, of size 0" ixview(on(zeros(2, 0)), :, [1]; mode = :wrap)
        @test_throws "elements of type String" ixview(["a"], [1])
        @test_throws "the limit is 8" ixview(D, ones(Int, ntuple(_ -> 1, 7)), :, :)
        @test_throws DimensionMismatch reshape(D, 7, 9)
        @test_throws "not a permutation" permutedims(D, (1, 1, 2))
    end
end

function test_array_functions(device)
    A = reshape(collect(1.0:6.0), 2, 3)
    D = DeviceArray(A; device)
    v = ixview(D, [2, 1], 2:3)
    @test (v[1, 2], v[2], D[CartesianIndex(2, 1)], D[end]) == (A[2, 3], A[1, 2], A[2, 1], A[end])
    @test_throws BoundsError v[3, 1]
    @test collect(v) == A[[2, 1], 2:3]
    @test holds(D[:, [3]], A[:, [3]])
    @test repr(v) == "2×2 IxView.View{Float64, 2} on $device, checked"
    @test_throws "cannot be deep-copied" deepcopy(v)

    copies = (copy(v), deepcopy(D))
    @test fill!(v, 9) === v
    @test holds(D, [1.0 9 9; 2 9 9])
    @test copies[1] isa DeviceArray && IxView.device(copies[1]) == device
    @test holds(copies[1], A[[2, 1], 2:3]) && holds(copies[2], A)

    copyto!(v, [5, 6, 7])
    D[1] = -1
    D[2:2, 1] = [-2.0]
    expected = [-1.0 6 9; -2 5 7]
    @test copyto!(zeros(6), D) == vec(expected)
    @test copyto!(zeros(Float32, 7), D) == [vec(expected); 0]
    @test holds(copyto!(similar(D), D), expected)
    @test_throws BoundsError copyto!(v, zeros(5))
    @test holds(fill!(DeviceArray{Int8}(undef, 3; device), 7), Int8[7, 7, 7])
    @test_throws InexactError fill!(DeviceArray{Int8}(undef, 3; device), 300)
end

function test_host_arrays()
    @testset "in place on $name" for (name, wrapper) in Any[
        "an Array" => identity,
        "a strided view" => A -> view(A, 4:-2:1, 2:4),
        "an indexed view" => A -> view(A, [4, 1], :),
        "a reshaped view" => A -> reshape(view(A, 1:3, :), 2, 6),
        "a transpose" => transpose,
        "an adjoint" => adjoint,
        "permuted axes" => A -> PermutedDimsArray(A, (2, 1)),
        "another type" => A -> reinterpret(UInt64, A),
    ]
        A = reshape(collect(1:16), 4, 4)
        expected = copy(A)
        ixview(wrapper(A), [2, 1, 2], 2:3) .+= [100 1000]
        for (column, step) in (2 => 100, 3 => 1000), row in [2, 1, 2]
            wrapper(expected)[row, column] += step
        end
        @test A == expected
    end

    x, y = [1.0, 2.0, 3.0], zeros(2)
    v = ixview(x, view([3, 9, 1], 1:2:3))
    y .= v .* (2, 3) .+ trues(2)
    @test y == [7.0, 4.0]
    @test copy(v) isa Vector{Float64} && v .+ 1 isa Vector{Float64}
    @test_throws "cannot work in place on a BitVector" ixview(trues(3), [1])

    @testset "scalars of one value but another type or sign are kept apart" begin
        z = [1.0]
        for value in (0.0, -0.0, 0.0f0, 3)
            fill!(ixview(z, [1]), 1)
            ixview(z, [1]) .*= value
            @test z[1] === 1.0 * value
        end
    end

    @test collect(ixview(11:13, [3, 1])) == [13, 11]
    @test_throws "read-only" ixview(11:13, [3, 1]) .+= 1

    counts = [1, 2, 3, 4]
    @ixviews counts[iseven.(counts)] .+= x[[3, 1]]
    @test counts == [1, 5, 3, 5]

    unused = ixview(x, [1])
    push!(x, 4.0)
    @test_throws "resized" unused .= 0
    @test_throws "resized" v .= 0
    @test_throws "resized" collect(v)
    @test x == [1.0, 2.0, 3.0, 4.0]
end
