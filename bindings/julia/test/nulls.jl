# `missing` in arrays. The expected values come from Base, whose logic has three values too.

"Whether an array of ours has these elements."
shows(actual, expected) = is_as_expected(collect(actual), expected)

function test_nulls(device)
    on(A) = DeviceArray(A; device)
    viewed(vector) = ixview(Column(vector; device))
    rng = Xoshiro(18)
    a, b = ([rand(rng) < 0.3 ? missing : rand(rng, -3:3) for _ in 1:70] for _ in 1:2)
    x, y, known = viewed(a), viewed(b), collect(skipmissing(a))
    n, m, none = viewed([1, missing]), viewed([5, 5]), viewed(Union{Missing,Int}[missing, missing])

    @testset "expressions" begin
        @test eltype(x) == Union{Missing,Int} && eltype(m) == Int && holds(x, a)
        @test shows((x .> 0) .| (y .> 0), (a .> 0) .| (b .> 0))
        @test shows((x .> 0) .& (y .> 0), (a .> 0) .& (b .> 0))
        @test shows(n .+ 1, [2, missing]) && shows(m .+ [missing, 1], [missing, 6])
        @test shows(ifelse.(m .> 0, m, n), [5, 5])
        @test shows(ifelse.(n .> 0, missing, m), [missing, missing])
        @test holds(ismissing.(x), Array(ismissing.(a))) && holds(coalesce.(n, 0.5), [1.0, 0.5])
        @test shows(div.(m, n), [5, missing])
        @test n[1] === 1 && n[2] === missing
    end

    @testset "a function of one's own" begin
        @test shows(Users.folded.(n), [2, missing])
        if device == IxView.cpu()
            @test holds(Users.or_minus_one.(n), [1, -1])
        else
            @test_throws IxView.FusionError Users.or_minus_one.(n)
        end
    end

    @testset "only an actual missing cannot be a plain number" begin
        @test_throws ["position 2", "coalesce"] Vector{Int}(n)
        @test Vector{Int}(ixview(n, 1:1)) == [1] && holds(DeviceArray(ixview(n, 1:1); device), [1])
        @test fault_of(() -> on([9, 9]) .= n) isa IxView.NullError
        @test fault_of(() -> IxView.compact!(on([9, 9]), n, on([true, true]))) isa IxView.NullError
    end

    @testset "a mask drops it, and an index gives it or skips" begin
        @test holds(IxView.filter(on([7, 8]), lazy.((n .> 0) .| (m .> 0))), [7, 8])
        @test shows(IxView.filter(x, lazy.(y .> 0)), a[coalesce.(b .> 0, false)])
        sums = on([7, 8])
        ixview(sums, n) .+= 1
        @test holds(sums, [8, 8]) && shows(ixview(sums, n), [8, missing])
    end

    @testset "reductions leave it out" begin
        @test sum(x) == sum(known) && count(>(0), x) == count(>(0), known)
        for f in rarely(device, extrema, findmax)
            @test f(x) == f(skipmissing(a))
        end
        @test minimum(none) === missing && IxView.reduce(+, none)[] === missing
        @test sum(none; init = 3) == 3
        @test shows(cumsum(viewed([1, missing, 2])), [1, missing, 3])
        grouped = IxView.reduce_groups(+, viewed([1, missing, 2, missing]), on([1, 1, 1, 2]), 2)
        @test shows(grouped, [3, missing])
    end

    @testset "sorts put it last, but Base's follow `isless`" begin
        @test holds(IxView.sortperm(viewed([2, missing, -1])), [3, 1, 2])
        @test shows(IxView.sort(x; rev = true), [sort(known; rev = true); a[ismissing.(a)]])
        for f in rarely(device, sort, sortperm), rev in (false, true)
            @test shows(f(x; rev), f(a; rev))
        end
    end

    @testset "a result becomes a column" begin
        @test has_rows(Table((sum = x .+ y, big = lazy.(x .> 0))), (sum = a .+ b, big = a .> 0))
    end
end
