# Base's generic functions. On a GPU any of them that went element by element would throw.

function test_generic_functions(device)
    on(A) = DeviceArray(A; device)
    x, M = [3.0, -1, 4, -1, 5, 0], [1.0 2 3; 4 -5 6]

    @testset "of a vector: $k" for (k, f) in enumerate(Any[
        v -> map(abs, v),
        v -> map(a -> a > 0 ? 2a : 0.0, v),
        v -> map(+, 1:6, v, v),
        v -> map!(-, v, v),
        v -> mapreduce(*, +, v, x),
        v -> (count(>(0), v), extrema(v), extrema(abs, v), 4 in v, 7 in v),
        v -> (v == x, x == v, v == 1:6, v == x[1:2], isequal(v, -(-v)), v ≈ x .+ 1e-12),
        v -> (v .* NaN == v .* NaN, isequal(v .* NaN, v .* NaN), isequal(0 .* v, zero(v))),
        v -> (findfirst(<(0), v), findlast(<(0), v), findfirst(>(9), v), findlast(v .> 0)),
        v -> findall(<(0), v),
        v -> filter(>(0), v),
        v -> vcat(v, [1, 2], v[2:3], 7),
        v -> reverse(v),
        v -> v[[]],
        v -> (v' * v, x' * v, transpose(x) * v, v' * x, dot(x, v)),
        rarely(
            device,
            v -> map(string, v),
            v -> map(*, v, [1, 2]),
            v -> map!(+, zeros(7), v, 1:7),
            v -> hcat(x, v),
            v -> reverse!(v, 2, 5),
            v -> circshift(v, 2),
            v -> copyto!(v, 2, v, 1, 4),
            v -> v[Any[2, 1]],
            v -> v * v',
            v -> axpby!(2, x, 3, rmul!(v, 2)),
        )...,
    ])
        @test agrees(f, device, x)
    end

    @testset "of a matrix: $k" for (k, f) in enumerate(Any[
        A -> [A M; M A],
        A -> reverse(A; dims = 2),
        A -> mul!(fill(NaN, 2), A, [1.0, 2, 3]),
        A -> sum!(A[:, 1], A),
        A -> sum!(abs2, [1.0 1 1], A; init = false),
        A -> maximum!(A[1:1, :], M),
        rarely(
            device,
            A -> count(isfinite, A; dims = 2),
            A -> extrema(A; dims = 1),
            A -> (findfirst(<(0), A), argmax(A), A[:, []] == zeros(2, 0)),
            A -> findall(A .> 2),
            A -> A * A',
            A -> A[:, 1]' * A,
            A -> mul!(A[:, 1:2], A, A', 2.0, 3.0),
            A -> sum!(A[:, 1], A[:, 1:0]),
            A -> any!(falses(2), A .< 0),
            A -> count!(isfinite, [7, 7], A),
            A -> Base.mapreducedim!(abs, -, A[:, 1], A),
        )...,
    ])
        @test agrees(f, device, M)
    end

    @test agrees(A -> (A / 2)::AbstractArray, device, fill(3.0))
    @test size(DeviceArray{Int}(undef, 2, 0; device)) == (2, 0)
    @test map(abs, on(x)) isa DeviceArray && on(M) * on(x[1:3]) isa DeviceArray
    @test holds(IxView.lazy_product(on(M), on(M)', Float64, (2, 2)), [14.0 12; 12 77])
    @test_throws DimensionMismatch on(M) * on(M)
    @test_throws DimensionMismatch sum!(on(zeros(3)), on(M))
    @test_throws ArgumentError reverse(on(M); dims = 3)

    skipping = ixview(on(x), [1, 9]; mode = :skip)
    @test skipping == [3, 0] && skipping != [3, 1]
end

function test_generic_records(device)
    on(A) = DeviceArray(A; device)
    x = [3.0, -1, 4, -1, 5, 0]
    vectors, tallies = [SVector(y, 2y, 1.0) for y in x], Users.Tally.(x)

    @testset "of static vectors: $k" for (k, f) in enumerate(Any[
        v -> (sum(v), sum(v; init = vectors[1]), v == vectors, v == reverse(vectors)),
        v -> sum(reshape(v, 2, 3); dims = 2),
        v -> cumsum(v),
        v -> filter(y -> y[1] > 0, v),
        rarely(
            device,
            v -> sum!(v[1:2], reshape(v, 2, 3); init = false),
            v -> zero(v),
            v -> (reinterpret(Float64, v)[2:3:end] .= 0; nothing),
        )...,
    ])
        @test agrees(f, device, vectors)
    end

    some = ixview(on(vectors), [3, 9, 1]; mode = :skip)
    @test reduce((a, b) -> map(min, a, b), some) === vectors[1] # a copy would have a zero
    @test agrees(v -> reduce(+, v), device, tallies)
    @test IxView.reduce(+, on(tallies); init = tallies[1])[] === reduce(+, [tallies; tallies[1]])
    @test holds(IxView.accumulate(+, on(tallies)), accumulate(+, tallies))
    index = [1, 2, 1, 2, 1, 1]
    sums = [sum(vectors[index .== group]) for group in 1:2]
    @test holds(IxView.reduce_groups(+, on(vectors), index, 2), sums)
    @test holds(IxView.reduce_groups(average, on(vectors), index, 2), sums ./ [4, 2])
    @test_throws "of each number in it" IxView.reduce(-, on(vectors))

    pairs = [(y, Int8(-k)) for (k, y) in enumerate(x)]
    @test holds(sort(on(pairs)), sort(pairs))
    keys, values = IxView.sort_by_key(on(pairs), on(vectors); rev = true)
    @test holds(keys, sort(pairs; rev = true))
    @test holds(values, vectors[sortperm(pairs; rev = true)])
    @test holds(IxView.sort_by_key(on(x), on(tallies))[2], tallies[sortperm(x)])
    @test holds(IxView.take(on(tallies), [2, 1]), tallies[[2, 1]])
end

function test_single_elements(device)
    d = DeviceArray([3.0, 1.0, 2.0]; device)
    v = ixview(d, [3, 3, 1])
    @test (v[1] + v[3], first(v), last(d), d'[1, 2], Diagonal(d)[2, 2]) == (5, 2, 2, 1, 1)
    @test Compiled.own_loop(v) == 7 && [d[k] for k in 1:3] == [3, 1, 2]
    v[3] = 4
    @test d[1] == 4
    @test_throws BoundsError d[4]
    @test_throws IxView.BoundsError ixview(d, [4, 1])[1]
    @test ixview(d, [4, 1]; mode = :wrap)[1] == 4
    @test_throws "is an expression" lazy.(d .+ 1)[1] = 0

    loops = Any[
        A -> [a for a in A],
        A -> foldl(-, A),
        A -> issorted(A),
        A -> findnext(>(3), A, 1),
        A -> hash(A),
        A -> kron(A, [1, 2]),
        A -> foldr(-, A),
    ]
    for loop in loops, A in (d, v)
        if device == IxView.cpu()
            @test loop(A) == loop(Array(A))
        else
            @test_throws "`Array(v)`" loop(A)
        end
    end
end

"Stands for an array on a GPU, so that telling its callers apart is tested on any machine."
struct Distant <: AbstractVector{Int} end
Base.size(::Distant) = (3,)
Base.getindex(A::Distant, i::Int) = (IxView.refuse_library_loop(A); i)

function test_callers()
    A = Distant()
    @test A[1] + A[end] + first(A) + get(A, 2, 0) + (@elapsed(A[1]); 0) == 7
    @test fetch(@async A[2]) == Core.eval(Main, :($A[2])) == 2
    @test Compiled.own_loop(A) == 6 && map(k -> A[k], 1:2) == [1, 2]
    @test Diagonal(A)[2, 2] + reshape(view(A, :), 1, 3)[1, 3] == 5
    for loop in (sum, A -> findnext(>(2), A, 1), A -> dot(A, A), A -> A[1:2], A -> A .+ 1)
        @test_throws "`Array(v)`" loop(A)
    end
    @test_throws "`Array(v)`" Compiled.library_loop(A)
end
