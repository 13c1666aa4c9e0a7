function test_compaction(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(8)

    @testset "every length around a word, a warp and a block" begin
        for n in (0, 1, 7, 8, 9, 31, 32, 33, 63, 64, 65, 1023, 1024, 1025, 70_001)
            x, m = randn(rng, n), rand(rng, Bool, n)
            D, out = on(x), on(fill(9.0, n))
            @test holds(IxView.filter(D, on(m)), x[m])
            @test holds(IxView.findall(on(m)), findall(m))
            @test IxView.compact!(out, D, BitVector(m))[] == count(m)
            @test holds(out, [x[m]; fill(9.0, n - count(m))])
        end
    end

    @testset "take copies the rows at an index" begin
        A = randn(rng, 2, 3)
        @test holds(IxView.take(on(A), [3, 1, 3]), A[:, [3, 1, 3]])
        @test holds(IxView.take(on([5, 6]), [2, 9]; mode = :skip), [6, 0])
        @test IxView.device(IxView.take(on(A), [1])) == device
    end

    x = randn(rng, 200)
    D = on(x)

    @testset "a mask is an expression, bits, or a functor of the row number" begin
        @test holds(IxView.filter(D, lazy.(D .> 0)), x[x .> 0])
        bytes = rand(rng, UInt8, 26)
        m = [isodd(bytes[k ÷ 8 + 1] >> (k % 8)) for k in 3:202]
        @test holds(IxView.filter(D, IxView.bits(on(bytes), 200; offset = 3)), x[m])
        third = Functor{Bool}("bool third(int64_t row) { return row % 3 == 0; }", "third")
        positions = IxView.findall(lazy.(third.(1:200)); device)
        @test IxView.device(positions) == device && holds(positions, collect(3:3:200))
    end

    @testset "a matrix keeps columns, and an array can be compacted in place" begin
        A, m = randn(rng, 3, 200), Vector(x .> 0)
        @test holds(IxView.filter(on(A), on(m)), A[:, m])
        E = on(x)
        kept = IxView.compact!(E, E, on(m))
        @test kept isa DeviceArray{Int,0} && IxView.device(kept) == device
        @test Array(E)[1:kept[]] == x[m]
    end

    @testset "a destination that is too small is a fault" begin
        out, m = on(zeros(Int, 4)), on([true, false, true, true, true])
        fault = fault_of(() -> IxView.findall!(view(out, 1:2), m))
        @test fault isa IxView.CapacityError && (fault.kept, fault.capacity) == (4, 2)
        @test occursin("keeps 4 rows, but the destination has room for 2", sprint(showerror, fault))
        @test holds(out, [1, 3, 0, 0])
        @test IxView.findall!(out, m)[] == 4 && holds(out, [1, 3, 4, 5])
    end

    device == IxView.cpu() || return

    @testset "masks of several axes, with missing, and lazy sources" begin
        A = reshape(x, 10, 20)
        @test holds(@inferred(IxView.filter(A, A .> 0)), A[A .> 0])
        @test holds(IxView.findall(A .> 0), findall(vec(A .> 0)))
        @test holds(IxView.filter(11:14, [true, missing, false, true]), [11, 14])
        @test holds(IxView.filter(lazy.(6 .÷ [2, 0]), [true, false]), [3])
        @test holds(IxView.bits([0x81]), Bool[1, 0, 0, 0, 0, 0, 0, 1])
        @test length(lazy.((1:(2^40)) .> 5)) == 2^40
    end

    @testset "wrong arguments" begin
        @test_throws "size (2,) does not match" IxView.filter(zeros(2, 3), [true, true])
        @test_throws "cannot hold rows of size (2,)" IxView.compact!(x, zeros(2, 1), [true])
        @test_throws "not a Vector{Int64}" IxView.filter([1.0], [1])
        @test_throws IxView.LibraryError IxView.bits([0x01], 9)
        @test fault_of(() -> IxView.compact!([0], [1.5], [true])).kind === :inexact
        @test fault_of(() -> IxView.filter([1], ixview([true], [2]))).index == 2
    end
end
