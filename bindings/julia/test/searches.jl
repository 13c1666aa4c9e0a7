# Positions of extremes, searches and distinct elements. All three tell the two zeros apart in Base.

const UNORDERLY = [0.0, -0.0, NaN, -NaN, 5e-324, -5e-324, 1.0, -Inf, Inf]

"Whether a pair of results is Base's."
both_agree(actual, expected) = all(map(agrees, actual, expected))

function test_extremes(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(4)
    A = rand(rng, 1:9, 30, 4, 5)
    D = on(A)

    @testset "the first of a tie is found, with dims = $dims" for dims in (:, 2, (3, 1))
        values, positions = findmax(A; dims)
        @test both_agree(findmax(D; dims), (values, positions))
        @test agrees(argmin(D; dims), argmin(A; dims))
        ours, linear = IxView.findmax(D; dims), LinearIndices(A)[positions]
        @test ours isa Tuple{DeviceArray,DeviceArray}
        @test both_agree(ours, dims isa Colon ? map(fill, (values, linear)) : (values, linear))
    end

    @testset "zeros and NaN are ordered as in Base" begin
        B = hcat(rand(rng, UNORDERLY[1:2], 3, 20), rand(rng, UNORDERLY, 3, 200))
        @test both_agree(findmax(on(B); dims = 1), findmax(B; dims = 1))
        @test both_agree(findmin(on(B); dims = 1), findmin(B; dims = 1))
        @test findmin(on([1.0, -NaN, NaN])) === (-NaN, 2)
        @test argmax(on([-0.0, 0.0])) === 2 && IxView.findmax(on([-0.0, 0.0]))[2][] === 1
    end

    @testset "skipped elements are left out" begin
        v = ixview(on([-5.0, -7.0]), [0 0; 2 0; 1 0]; mode = :skip)
        @test findmax(v) === (-5.0, CartesianIndex(3, 1))
        @test both_agree(IxView.findmin(v; dims = 1), ([-7.0 0.0], [2 0]))
        @test argmin(v; dims = 1) == [CartesianIndex(2, 1) CartesianIndex(0, 0)]
        @test_throws "every element is skipped" findmax(view(v, :, 2))
        @test fault_of(() -> argmax(ixview(D, [1, 0]))).position == 2
    end

    # What follows tests the package's own rules, and would cost a GPU many kernels.
    device == IxView.cpu() || return

    @testset "functions, types and shapes are Base's" begin
        B = [3.0 -9 4; 9 0 -9]
        for f in Any[
            x -> findmax(abs, x),
            x -> findmin(iszero, x; dims = 2),
            x -> findmax(nextfloat, x; dims = 1),
            x -> findmin(vec(x); dims = 1),
            x -> findmax(x; dims = 3),
            x -> findmax(x[:, 1:0]; dims = 1),
            x -> findmax(view(x, 2, 1)),
            x -> findmin(view(x, B .> 0)),
            x -> (argmax(abs, x), argmin(-, x)),
        ]
            @test both_agree(f(on(B)), f(B))
        end
        @test argmax(vec(D); dims = 1) isa DeviceArray{Int,1}
        @test findmax(Compiled.TWICE, on(Float32[1, 3, 2])) === (6.0, 2)
        @test typeof(thrown(() -> argmax(on(Int[])))) == typeof(thrown(() -> argmax(Int[])))
        @test_throws "no elements" IxView.findmin(Int[])
    end
end

function test_searches(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(5)
    sorted, values = sort(rand(rng, UNORDERLY, 300)), rand(rng, [UNORDERLY; 0.5], 20, 7)
    S = on(sorted)

    @testset "$search is Base's" for search in (searchsortedfirst, searchsortedlast)
        expected = search.(Ref(sorted), values)
        @test search.(Ref(S), values) isa DeviceArray && holds(search.(Ref(S), values), expected)
        @test holds(search.(Ref(sorted), on(values)) .+ 1, expected .+ 1)
        @test all(x -> search(S, x) === search(sorted, x), UNORDERLY)
        # Mixed types would cost a GPU many kernels.
        device == IxView.cpu() || continue
        pairs = Any[(sorted, [0, 1]), ([-1, 0, 0, 2], UNORDERLY), ([-1, 2^62], UInt64[0, 2^62 + 1])]
        for (a, b) in push!(pairs, (Float64[], [0.0, 1.0]), (0:2:8, Float32[3, 4, -0.0]))
            @test holds(search.(Ref(a), on(b)), search.(Ref(a), b))
        end
        @test search(on([3, 2, 1]), 3; rev = true) === search([3, 2, 1], 3; rev = true)
    end

    @testset "ours takes the zeros for equal" begin
        keys = on([-1.0, -0.0, 0.0, NaN])
        @test holds(IxView.searchsortedfirst(keys, [0.0, NaN, -2.0]), [2, 4, 1])
        @test holds(IxView.searchsortedlast(keys, [-0.0, NaN, -2.0]), [3, 4, 0])
    end

    @testset "a search is the library's own, and no Julia loop" begin
        search = Broadcast.broadcasted(searchsortedlast, Ref([1, 3]), DeviceArray([2]; device))
        @test isempty(IxView.evaluate(IxView.tree(search)).loops)
    end

    @testset "a search can be an index or a source, but is not lazy" begin
        edges, x, counts = on([0, 10, 20]), on([25, 3, 10, 20]), on([0, 0, 0])
        @ixviews counts[searchsortedlast.(Ref(edges), x)] .+= 1
        @test holds(counts, [1, 1, 2])
        counts .= searchsortedfirst.(Ref(edges), ixview(x, [1, 0, 3]; mode = :skip))
        @test holds(counts, [4, 1, 2])
        @test searchsortedlast.(Ref(edges), count_ones.([7, 1023])) isa DeviceArray
        @test_throws "cannot be `lazy`" lazy.(searchsortedlast.(Ref(edges), x) .+ 1)
    end
end

function test_unique(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(6)
    A = rand(rng, -300:300, 40, 50)

    @testset "Base's is in the order of first appearance" begin
        @test unique(on(A)) isa DeviceArray && holds(unique(on(A)), unique(A))
        @test holds(unique(on(Int[])), Int[])
        for count in [0:5; 5; 5; 200], pool in (UNORDERLY[1:3], UNORDERLY)
            x = rand(rng, pool, count)
            @test reinterpret(UInt64, Array(unique(on(x)))) == reinterpret(UInt64, unique(x))
        end
    end

    @testset "ours is sorted, and says where and how often" begin
        found, values = IxView.unique(on(A)), sort(unique(A))
        @test holds(found.values, values) && holds(found.inverse, Int.(indexin(A, values)))
        @test holds(found.first, Int.(indexin(values, vec(A))))
        @test holds(found.counts, Int[count(==(value), A) for value in values])
    end

    @testset "skipped elements are left out" begin
        v = ixview(on([3.0, 2.0]), [0, 1, 2, 1]; mode = :skip)
        @test holds(unique(v), [3.0, 2.0]) && holds(IxView.unique(v).inverse, [0, 2, 1, 2])
        @test holds(unique(view(v, 1:1)), Float64[])
        @test fault_of(() -> unique(ixview(v, [5]))).index == 5
    end

    @testset "other uses are Base's own" begin
        @test holds(unique(on([1 1 2; 3 3 4]); dims = 2), [1 2; 3 4])
        @test holds(unique(on([2.0im, 1, 2im])), [2.0im, 1])
    end
end
