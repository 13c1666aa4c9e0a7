"An array with a broadcast style of its own, as StaticArrays' and SparseArrays' have."
struct Styled <: AbstractVector{Float64}
    elements::Vector{Float64}
end
Base.size(A::Styled) = size(A.elements)
Base.getindex(A::Styled, i::Int) = A.elements[i]
Base.setindex!(A::Styled, value, i::Int) = A.elements[i] = value
Base.BroadcastStyle(::Type{Styled}) = Broadcast.ArrayStyle{Styled}()

"Another package's wrapper, which takes its parent's broadcast style."
struct Doubled{P} <: AbstractVector{Int}
    half::P
end
Base.size(A::Doubled) = size(A.half)
Base.getindex(A::Doubled, i::Int) = 2 * A.half[i]
Base.setindex!(A::Doubled, value, i::Int) = A.half[i] = value ÷ 2
Base.BroadcastStyle(::Type{Doubled{P}}) where {P} = Base.BroadcastStyle(P)

function test_host_aliasing()
    @testset "Base's assignment reads a view before it writes" begin
        y = [1, 2, 3, 4]
        @ixviews y[:] = y[[4, 3, 2, 1]]
        @test y == [4, 3, 2, 1]
        @ixviews y[2:4] = y[1:3]
        @test y == [4, 4, 3, 2]
        M = [1 2; 3 4]
        view(M, :, :)[:, :] = PermutedDimsArray(ixview(M, :, :), (2, 1))
        @test M == [1 3; 2 4]
        order = [2, 3, 1]
        order[ixview(order, :)] = [7, 8, 9]
        @test order == [9, 7, 8]
    end

    x, index, mask, other = [1.0, 2.0, 3.0], [3, 1], [true, false, true], [0.0]
    @testset "$name" for (name, v, parts) in Any[
        ("a view", ixview(x, index), (x, index)),
        ("a view of a wrapper", ixview(PermutedDimsArray(x, (1,)), view(index, 1:2)), (x, index)),
        ("an expression", lazy.(x .* mask), (x, mask)),
        ("a masked view", ixview(x, mask), (x, mask)),
        ("a transpose", ixview(x, index)', (x, index)),
        ("a diagonal", Diagonal(ixview(x, index)), (x, index)),
    ]
        @test all(part -> Base.mightalias(part, v), parts) && !Base.mightalias(other, v)
        apart = Base.unaliascopy(v)
        @test typeof(apart) == typeof(v) && Array(apart) == Array(v)
        @test !any(part -> Base.mightalias(part, apart), parts)
    end

    @testset "a destination that has no strides" begin
        v = ixview(x, [3, 2, 1])
        @test (falses(3) .= v .> 1) == [true, true, false]
        @test (Styled(zeros(3)) .= v .+ 1) == [4, 3, 2]
        @test (Diagonal(zeros(3)) .= Diagonal(x) .* v) == Diagonal([3.0, 4, 3])
        @test copyto!(falses(3), lazy.(v .< 3)) == [false, true, true]
    end
end

function test_standard_packages()
    # Only this part needs these packages, whose solvers may warn about their libraries.
    Base.CoreLogging.with_logger(Base.CoreLogging.NullLogger()) do
        @eval using SparseArrays: sparse, spzeros
        @eval using Statistics: mean, var
    end
    @eval @test holds(IxView.reduce_groups(mean, [1, 2, 4], [2, 1, 2], 3), [2, 2.5, 0])
    @eval let v = ixview(Column([1, missing, 2, 6, missing]))
        @test (mean(v), mean(abs2, v), var(v)) == (3, 41 / 3, 7)
        @test shows(IxView.reduce_groups(mean, v, [1, 1, 1, 2, 3], 3), [1.5, 6.0, missing])
    end
    @eval let S = sparse([1, 2], [2, 1], [5.0, 7.0])
        D = DeviceArray(ones(2, 2); device = IxView.cpu())
        @test holds(copyto!(D, S), [0.0 5; 7 0])
        @test holds(S * D[:, 1], [35.0, 0])
        @test copyto!(spzeros(2), D[:, 1]) == [0, 7]
    end
end

function test_aliasing(device)
    on(A) = DeviceArray(A; device)
    d, index, other = on([1.0 2; 3 4]), on([2, 1]), on([1.0 2; 3 4])
    masked = view(d, index .> 1, :)
    for v in Any[reshape(d, 4), d', ixview(d, index), lazy.(d .+ 1), Symmetric(d), masked]
        @test Base.mightalias(d, v) && !Base.mightalias(other, v)
    end
    @test Base.mightalias(index, ixview(other, index))

    @testset "a statement reads $name before it writes" for (name, wrap) in Any[
        "permuted axes" => A -> PermutedDimsArray(A, (2, 1)),
        "an Adjoint" => Adjoint,
        "another type" => A -> reinterpret(UInt64, transpose(A)),
        "a Diagonal" => A -> Diagonal(view(A, [4, 1])),
        rarely(
            device,
            "a nest" => A -> view(PermutedDimsArray(A, (2, 1)), [2, 1], :),
            "a Symmetric" => A -> Symmetric(A, :L),
            "a band" => A -> Bidiagonal(view(A, 3:4), view(A, 1:1), :L),
        )...,
    ]
        @test Broadcast.combine_styles(wrap(on([1 2; 3 4]))) == IxView.Style()
        D, expected = on([1 2; 3 4]), wrap([1 2; 3 4]) .+ 10
        @test (D .= wrap(D) .+ 10) == expected
    end

    @testset "beside a $(typeof(scale))" for scale in (Styled([10, 100]), (10.0, 100.0))
        A = device == IxView.cpu() ? [1.0 2 3; 4 5 6] : on([1.0 2 3; 4 5 6])
        A .= ixview(A, :, [3, 2, 1]) .* scale
        @test holds(A, [30.0 20 10; 600 500 400])
        @test holds(scale .* ixview(A, :, 1), [300.0, 60000])
    end
    @test holds(Diagonal([1.0, 2]) .+ d, [2.0 2; 3 6])
end

function test_wrappers(device)
    on(A) = DeviceArray(A; device)
    M, Z = [1.0 2 3; 4 5 6; 7 8 9], ComplexF64[1+2im 3im; 4 5-im]
    d, z = on([1.0, 2.0]), on(Z)
    @test parent(d') === d && (d')' === d && parent(z') === z && transpose(transpose(z)) === z
    @test IxView.device(Diagonal(d) .+ 1) == device
    @test occursin("on $device", summary(Symmetric(z)))

    @testset "a conjugate is written: $k" for (k, f) in enumerate(Any[
        A -> fill!(A', 2 + 3im),
        A -> fill!(Adjoint(A), 2 + 3im),
        A -> A' .= [im, 2.0],
        A -> A' .*= 2 + im,
        A -> A'[1, 2] = 7im,
        A -> A'[:, 1] = [im, 2im],
        A -> copyto!(A', [im, 2im, 3im]),
    ])
        @test agrees(f, device, Z)
    end
    repeated = on([0.0im])
    ixview(repeated, [1, 1])' .+= im
    @test Array(repeated) == [-2im]

    @testset "a wrapper is read and written: $k" for (k, f) in enumerate(Any[
        A -> PermutedDimsArray(A, (2, 1))[3:-1:2, [1, 3]],
        A -> LowerTriangular(A)[:],
        A -> reinterpret(Int64, A)[:, 1] = [0, 0, 0],
        A -> UpperTriangular(A) .*= 2,
        A -> setindex!(zeros(3, 3), A, :, :),
        rarely(
            device,
            A -> Symmetric(A)[M .> 4],
            A -> sum(UnitUpperTriangular(A); dims = 1),
            A -> reshape(PermutedDimsArray(A, (2, 1)), :)[2:3] = [0, -1],
            A -> fill!(view(PermutedDimsArray(A, (2, 1)), 1:2, 3), 0),
            A -> Diagonal(vec(A)) .*= 2,
        )...,
    ])
        @test agrees(f, device, M)
    end

    @test agrees(A -> Doubled(A) .+ A, device, [1, 2])
    @test agrees(A -> (Doubled(A) .= A .* 6; nothing), device, [1, 2])

    @testset "axes that start elsewhere" begin
        shifted = Base.IdentityUnitRange(2:3)
        v = view(on([1, 2, 3]), shifted)
        @test axes(v) == (shifted,) && v[2] == 2
        @test agrees(A -> (view(A, shifted) .+= 1; nothing), device, [1, 2, 3])
        @test agrees(A -> A[shifted] = [8, 9], device, [1, 2, 3])
        @test agrees(A -> copyto!(A, view([4, 5, 6], shifted)), device, [1, 2, 3])
        @test_throws "offset arrays" ixview(d, Base.IdentityUnitRange(2:2))
    end
end
