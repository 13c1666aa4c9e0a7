# Functors from C text. A GPU compiles each use of each, so a few serve many tests.

const AFFINE = """
    typedef struct { double scale; int32_t shift; } Affine;
    void affine(double *x, const Affine *s) { *x = *x * s->scale + s->shift; }
    """

const LOOK_UP = "double look_up(int64_t k, const double *table) { return table[k - 1]; }"

const STAMP = """
    void stamp(int64_t i, int64_t j, const int64_t *bad, ixv_f64_2d in, ixv_f64_2d out) {
        if (10 * i + j == *bad) {
            fail(-7);
            return;
        }
        double value = ixv_get(in, i - 1, j - 1) + (double)(1000 * in.shape[0] + 10 * i + j);
        ixv_set(out, i - 1, j - 1, value);
    } // no newline follows"""

stamped(A) = [A[i, j] + 1000 * size(A, 1) + 10i + j for i in axes(A, 1), j in axes(A, 2)]

function test_functors(device)
    on(A) = DeviceArray(A; device)
    affine(scale, shift) = Functor(AFFINE, "affine"; state = (Float64(scale), Int32(shift)))

    @testset "for_each! changes all elements, or the first n" begin
        A, f = reshape(collect(1.0:3000.0), 3, :), affine(2, 1)
        D = on(A)
        @test for_each!(f, D) === D
        A .= 2 .* A .+ 1
        @test holds(D, A)
        for n in (0, 1001)
            for_each!(f, D, n)
            A[1:n] .= 2 .* A[1:n] .+ 1
            @test holds(D, A)
        end
        @test holds(for_each!(f, D; block_size = 64), 2 .* A .+ 1)
        @test_throws BoundsError for_each!(f, D, 3001)
        @test_throws "multiple of 32" for_each!(f, D; block_size = 33)
    end

    @testset "an element that is selected twice gets both calls" begin
        D = on([1.0, 2.0, 3.0])
        fault = fault_of(() -> for_each!(affine(2, 1), ixview(D, on([3, 1, 9, 3]))))
        @test (fault.index, fault.position, fault.array) == (9, 3, 0)
        @test holds(D, [3.0, 2.0, 15.0])
    end

    @testset "queued work keeps its state" begin
        D, f = on(ones(3)), affine(2, 0)
        for_each!(f, D)
        for_each!(IxView.set_state!(f, (10.0, Int32(1))), D)
        finalize(f.body)
        @test holds(D, fill(21.0, 3))
        @test_throws "finalized" for_each!(f, D)
    end

    @testset "a functor fuses, with large state by reference" begin
        table = collect(1.0:1000.0)
        f = Functor{Float64}(LOOK_UP, "look_up"; state = table)
        table .= 0
        keys, out = on([5, 1000, 7]), on(zeros(2))
        v = ixview(keys, on([2, 1]))
        @test IxView.state_passing(f) === :reference
        out .= 2 .* f.(v) .+ 1
        @test holds(out, [2001.0, 11.0])
        IxView.set_state!(f, -1.0:-1.0:-1000.0)
        out .= 2 .* f.(v) .+ 1
        @test holds(out, [-1999.0, -9.0])
    end

    @testset "for_each reads an expression, and writes to bound arrays" begin
        source = "void mark(int64_t k, ixv_f64_1d seen) { ixv_set(seen, k - 1, (double)k); }"
        seen = on(zeros(5))
        mark = Functor(source, :mark; arrays = seen)
        @test IxView.for_each(mark, lazy.(on([4, 1]) .+ 1)) === nothing
        @test holds(seen, [0.0, 2.0, 0.0, 0.0, 5.0])
    end

    A = reshape(collect(100.0:100.0:1200.0), 3, 4)
    stamp = Functor(STAMP, "stamp"; state = 0)
    onto(out) = IxView.bind(stamp, on(A), out)

    @testset "bulk and bound arrays have Julia's order of axes" begin
        for space in (size(A), axes(A))
            out = on(zeros(3, 4))
            f = onto(out)
            GC.gc(false) # only the functor holds its first array
            bulk(f, space)
            @test holds(out, stamped(A))
        end
        out, expected = on(zeros(3, 4)), zeros(3, 4)
        bulk(onto(out), 2:3, 3; block_size = 32)
        bulk(onto(out), 0, 4)
        expected[2:3, 1:3] = stamped(A)[2:3, 1:3]
        @test holds(out, expected)
    end

    @testset "a functor's bad index is a BoundsError, counted from 1" begin
        out = on(zeros(3, 2))
        fault = fault_of(() -> bulk(onto(out), 3, 4))
        @test fault isa IxView.BoundsError
        @test (fault.index, fault.axis, fault.extent, fault.array) == (3, 2, 2, 2)
        @test (fault.position, fault.count, fault.operation) == (7, 6, "bulk")
        @test occursin("index 3 (2 in the C text) is out", sprint(showerror, fault))
        @test holds(out, stamped(A)[:, 1:2])
    end

    @testset "fail is a FunctorError, and bound functors share their state" begin
        out, expected = on(zeros(3, 4)), stamped(A)
        f = onto(out)
        IxView.set_state!(stamp, 23)
        fault = fault_of(() -> bulk(f, 3, 4))
        @test fault isa IxView.FunctorError
        @test (fault.code, fault.position, fault.count, fault.array) == (-7, 8, 1, 0)
        @test occursin("code -7, at position 8", sprint(showerror, fault))
        expected[2, 3] = 0
        @test holds(out, expected)
    end

    @testset "a compile error has the compiler's text and the user's line" begin
        broken = Functor("void f(double *x) {\n    *x = undeclared;\n}", "f")
        failure = @test_throws IxView.LibraryError for_each!(broken, on([1.0]))
        @test failure.value.code === :compile
        @test occursin(r"functor[:(]2.*undeclared", failure.value.message)
    end

    device == IxView.cpu() && return test_functors_on_host()
    @testset "a GPU refuses a Julia function, and a bound array of the host" begin
        D = on([1.0])
        @test_throws "cannot be a functor on" for_each!(sqrt, D)
        @test_throws "cannot be a functor on" D .= Functor(sqrt).([4.0])
        @test_throws "cannot be a functor on" IxView.sort(D; lt = isless)
        @test_throws "array 2 is on" bulk(IxView.bind(stamp, on(A), zeros(3, 4)), 3, 4)
        @test holds(D, [1.0])
    end
end

function test_functors_on_host()
    @testset "Base's arrays and their wrappers are used in place" begin
        A, out = [1.0 2.0 3.0; 4.0 5.0 6.0], zeros(3, 4)
        bulk(Functor(STAMP, "stamp"; state = 0, arrays = (A', view(out, :, 4:-2:1))), 3, 2)
        @test out[:, [4, 2]] == stamped(A')
        f = Functor{Float64}(LOOK_UP, "look_up"; state = [0.5, 1.5], passing = :reference)
        @test f.([2 1]) == [1.5 0.5] && f(2) === 1.5 && sum(f, ixview([2, 1], [1, 1])) === 3.0
        total = zeros(2)
        ixview(total, [1, 1]) .+= f.(1:2)
        @test total == [2.0, 0.0]
        copied = deepcopy(f)
        IxView.set_state!(f, [0.0, 0.0])
        @test copied(1) === 0.5
    end

    @testset "bulk has any number of axes, from any index" begin
        source = """
            void f(int64_t i, int64_t j, int64_t k, ixv_i64_3d a) {
                ixv_set(a, i + 1, j, k - 1, 100 * i + 10 * j + k);
            }
            void g(int64_t i, ixv_i64_1d a) { ixv_set(a, i - 1, i); }
            """
        A, v = zeros(Int, 2, 3, 4), zeros(Int, 3)
        bulk(Functor(source, "f"; arrays = A), -1:0, 0:2, 4)
        bulk(Functor(source, "g"; arrays = v), 3)
        @test A == [100i + 10j + k for i in -1:0, j in 0:2, k in 1:4] && v == 1:3
        fault = fault_of(() -> bulk(Functor(source, "g"; arrays = 1:3), 3))
        @test fault isa IxView.FunctorError && fault.array == 1
    end

    @testset "wrong arguments are refused" begin
        f = Functor(LOOK_UP, "look_up"; state = 1.0)
        @test IxView.state_passing(f) === :value
        @test IxView.state_passing(Functor(LOOK_UP, "look_up")) === :none
        @test repr("text/plain", f) == "IxView.Functor(look_up, 8 bytes of state by value)"
        @test_throws "has no result type" f.([1])
        @test Functor{Float64}(f).([1]) == [1.0]
        @test_throws "8 bytes of state, not 4" IxView.set_state!(f, 1.0f0)
        for state in ("text", Float64[], Any[1])
            @test_throws "isbits" Functor(LOOK_UP, "look_up"; state)
        end
        @test_throws ":value or :reference" Functor(LOOK_UP, "look_up"; passing = :post)
        @test_throws "does not appear" Functor(LOOK_UP, "other")
        @test_throws "not String" Functor{String}(LOOK_UP, "look_up")
        @test_throws "array 2 is not" IxView.bind(f, [1.0], ixview([1.0], [1]))
        @test_throws "size -1" bulk(f, -1)
        @test_throws "1 to 8 axes" bulk(f, ())
        v = [1.0]
        bound = IxView.bind(f, v)
        resize!(v, 10_000)
        @test_throws "resized" bulk(bound, 1)
    end
end

function test_foreign_functors()
    A = reshape(collect(1.0:12.0), 3, 4)
    stamp = Functor(STAMP, "stamp"; state = 0)

    @testset "a bound CuArray is handed to the task's stream" begin
        x, out = CuArray(A), CuArray(zeros(3, 4))
        f = IxView.bind(stamp, x, out)
        other = fetch(Threads.@spawn (bulk(f, 3, 4); IxView.synchronize(); CUDA.stream()))
        @test x.data[].stream === out.data[].stream === other !== CUDA.stream()
        @test holds(out, stamped(A))
        CUDACore.unsafe_free!(x)
        @test_throws "freed" bulk(f, 3, 4)
    end

    @testset "a bound DeviceArray keeps its order on a CuArray's stream" begin
        out, later = CuArray(zeros(3, 4)), CuArray(A)
        D = DeviceArray(zeros(3, 4); device = IxView.device(out))
        IxView.gpu_count() > 0 && CUDACore.stall(CUDA.stream().handle, 0.1)
        copyto!(out, later)
        bulk(IxView.bind(stamp, out, D), 3, 4)
        @test holds(D, stamped(A))
    end

    @testset "Base's results from a CuArray are CuArrays" begin
        v = ixview(CuArray(A), :, :)
        @test sum(v) === sum(A)
        @test sum(v; dims = 1) isa CuArray && holds(sum(v; dims = 1), sum(A; dims = 1))
        @test cumsum(v; dims = 2) isa CuArray && holds(cumsum(v; dims = 2), cumsum(A; dims = 2))
        @test unique(v) isa CuArray && holds(unique(v), vec(A))
        sums = IxView.reduce_groups(+, v, CuArray([2, 1, 2, 2]), 2)
        @test holds(sums, [A[:, 2] sum(A[:, [1, 3, 4]]; dims = 2)])
    end
end
