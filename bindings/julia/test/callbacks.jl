# Julia functions in place of functors.

"What `statement` throws."
thrown(statement) = (@test_throws(Any, statement())).value

mutable struct Unique <: Exception end

function test_callbacks()
    @testset "a Julia function goes wherever a functor does" begin
        A = reshape(collect(1.0:6000.0), 3, :)
        @test for_each!(Compiled.halve, copy(A)) == A ./ 2
        @test for_each!(-, [1 2; 3 4], 3) == [-1 -2; -3 4]
        x, seen = [1, 2, 3], Any[]
        for_each!(k -> 10k, ixview(x, [3, 1, 3]))
        IxView.for_each(k -> push!(seen, k), lazy.(ixview(x, [2, 1]) .+ 1))
        @test x == [10, 2, 300] && seen == [3, 11]
        bulk((I...) -> push!(seen, I), 2, 0:1, 5:5)
        @test seen[3:end] == [(1, 0, 5), (2, 0, 5), (1, 1, 5), (2, 1, 5)]
        @test Functor(gcd).(ixview(x, [1, 3]), [4 25]) .+ 1 == gcd.(x[[1, 3]], [4 25]) .+ 1
        @test holds(IxView.reduce(gcd, [12 8; 18 20]; dims = 1, init = 0), [6 4])
        @test holds(IxView.sortperm([1, 3, 2, 3]; lt = >), [2, 4, 3, 1])
    end

    @testset "it sees $T" for T in (Bool, Int8, UInt64, Float16, ComplexF32)
        seen = Any[]
        @test for_each!(x -> (push!(seen, x); one(x) - x), T[1, 0]) == T[0, 1]
        @test seen[1] === one(T) && seen[2] === zero(T)
    end

    @testset "its result has the inferred type, or the given one" begin
        @test holds(Functor(isodd).([1, 2]), [true, false])
        @test holds(Functor{Float16}(sqrt).([4, 9]), Float16[2, 3])
        @test_throws "inferred to give String" Functor(string).([1])
        @test_throws InexactError for_each!(Compiled.halve, [1])
        @test_throws "capture" IxView.bind(Functor(sqrt), [1])
    end

    @testset "its exception comes back from $name" for (name, run) in Any[
        "for_each!" => (f, x) -> for_each!(f, x),
        "for_each" => (f, x) -> IxView.for_each(f, x),
        "bulk" => (f, x) -> bulk(f, 2, length(x)),
        "a statement" => (f, x) -> x .= Functor{Int}(f).(x) .+ 1,
        "a read" => (f, x) -> Functor{Int}(f).(x),
        "a copy" => (f, x) -> DeviceArray(lazy.(Functor{Int}(f).(x)); device = IxView.cpu()),
        "an index" => (f, x) -> ixview(x, lazy.(Functor{Int}(f).(x))) .+= 1,
        "prepare" => (f, x) -> prepare(lazy.(Functor{Int}(f).(x)), 1),
        "sum" => (f, x) -> sum(Functor{Int}(f), ixview(x, :)),
        "reduce" => (f, x) -> IxView.reduce(f, x; init = 0),
        "sort" => (f, x) -> IxView.sort_by_key(x, x; lt = f),
    ]
        x, exception, calls = ones(Int, 100_000), Unique(), Ref(0)
        @test thrown(() -> run((_...) -> (calls[] += 1; throw(exception)), x)) === exception
        @test calls[] == 1 && x == ones(Int, 100_000)
        @test sum(ixview(x, [1, 2])) == 2
    end

    @testset "a failed block stays as it was, and any value may be thrown" begin
        x = [1, 2, 3]
        @test thrown(() -> for_each!(k -> k == 3 ? throw(nothing) : -k, x)) === nothing
        @test x == [1, 2, 3]
        @test_throws InterruptException bulk(_ -> throw(InterruptException()), 1)
        @test_throws IxView.BoundsError for_each!(-, ixview(x, [4]))
    end

    @testset "it may use IxView, to any depth" begin
        table = [10, 20, 30]
        @test for_each!(k -> sum(ixview(table, [k, k])), [3, 1]) == [60, 20]
        depth(n) = n == 0 ? 0 : only(for_each!(k -> depth(k - 1) + 1, [n]))
        @test depth(5) == 5
        @test thrown(() -> for_each!(k -> ixview(table, [k])[1], [7])).index == 7
        function recovers(k)
            @test_throws DomainError for_each!(sqrt, [-1.0])
            IxView.synchronize()
            return -k
        end
        @test for_each!(recovers, [1, 2]) == [-1, -2]
    end

    @testset "it may collect, and run finalizers that call functions too" begin
        x = [1]
        function collects(k)
            Compiled.at_next_collection(() -> for_each!(-, x))
            GC.gc()
            return k + 1
        end
        v = lazy.(Functor{Int}(collects).([1]) .* 2)
        GC.gc() # only the expression holds the function and its operand
        @test Array(v) == [4] && x == [-1]
    end

    @testset "it may switch tasks, and one that never returns does not hold up the exit" begin
        script = repr(joinpath(@__DIR__, "threads.jl"))
        @test in_new_process("include($script); print(yielding())"; threads = 4) == (0, "true")
    end

    @testset "a GPU refuses it" begin
        @test_throws "cannot be a functor on" bulk(identity, 1; device = IxView.gpu())
    end

    @testset "types are inferred, and nothing is allocated for an element" begin
        @testset "$name" for (name, f) in Compiled.TYPE_STABLE_ALGORITHMS
            M = Float32[1 2; 3 4]
            for A in (ixview(M, [2, 1], :), DeviceArray(M; device = IxView.cpu()))
                @test @inferred(f(A)) isa Union{AbstractArray,Number,Tuple}
            end
        end
        Base.JLOptions().code_coverage == 0 && @test Compiled.bytes_for_callbacks(10^5) < 10^5
    end
end
