function test_sorts(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(2)
    keys = Float64.(rand(rng, -50:50, 5000))
    special = [NaN, 0.0, 1.0, -0.0, -Inf, -NaN, 0.0, -0.0, 5e-324, -5e-324]
    D = on(keys)

    @testset "it is stable, with rev = $rev" for rev in (false, true)
        order = sortperm(keys; rev)
        @test holds(IxView.sort(D; rev), keys[order])
        @test holds(IxView.sortperm(D; rev), order)
        values = rand(rng, 2, length(keys))
        sorted_keys, sorted_values = IxView.sort_by_key(D, on(values); rev)
        @test holds(sorted_keys, keys[order]) && holds(sorted_values, values[:, order])
    end

    @testset "ours has equal zeros and NaN last, and Base's follows isless" begin
        @test holds(IxView.sortperm(on(special)), [5, 10, 2, 4, 7, 8, 9, 3, 1, 6])
        @test holds(IxView.sortperm(on(special); rev = true), [3, 9, 2, 4, 7, 8, 10, 5, 1, 6])
        @test holds(sortperm(on(special)), sortperm(special))
    end

    source = """
        bool nearer(double a, double b, const double *to) { return fabs(a - *to) < fabs(b - *to); }
        """
    lt = Functor(source, "nearer"; state = 3.0)
    by(x) = abs(x - 3)

    @testset "a functor compares" begin
        @test holds(IxView.sortperm(D; lt), sortperm(keys; by))
        @test holds(sortperm(D; lt, rev = true), sortperm(keys; by, rev = true))
    end

    # What follows tests the package's own rules, and would cost a GPU many kernels.
    device == IxView.cpu() || return

    @testset "Base's sorts of $T" for T in (Bool, Int8, UInt64, Float16, Float64)
        pool = T <: AbstractFloat ? T.(special) : rand(rng, T, 9)
        for count in (0, 1, 200), rev in (false, true)
            i = rand(rng, eachindex(pool), count)
            @test holds(sort(ixview(pool, i); rev), sort(pool[i]; rev))
            @test holds(sortperm(on(pool[i]); rev), sortperm(pool[i]; rev))
        end
    end

    @testset "other keywords are Base's own" begin
        @test sort(D; by) isa DeviceArray && holds(sort(D; by), sort(keys; by))
        @test holds(sortperm(D; lt = >), sortperm(keys; lt = >))
        @test holds(sort(D; lt), sort(keys; by))
        x = [3, 9, 2, 1]
        sort!(ixview(x, [1, 3, 4]))
        @test x == [1, 9, 2, 3] && sort(ixview(x, [2, 1])) isa Vector{Int}
    end

    @testset "faults and wrong arguments" begin
        @test fault_of(() -> IxView.sort(ixview(D, [1, 0]))).position == 2
        @test fault_of(() -> IxView.sort_by_key([1], ixview(D, [0]))).index == 0
        @test_throws DimensionMismatch IxView.sort_by_key([1, 2], zeros(2, 3))
        @test_throws "comparator" IxView.sort([1.0im])
        @test_throws MethodError sort(on([1.0im, 2.0im]))
    end
end
