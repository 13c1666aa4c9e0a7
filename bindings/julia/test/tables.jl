"Whether a table has the names and values of a named tuple of vectors."
has_rows(table, expected) = is_as_expected(NamedTuple(table), expected)

function random_columns(rng, n)
    holed(values) = Union{Missing,eltype(values)}[rand(rng) < 0.2 ? missing : x for x in values]
    return (
        id = collect(1:n),
        price = holed(randn(rng, Float32, n)),
        sold = holed(rand(rng, Bool, n)),
        name = holed(String[randstring(rng, "aé∑", rand(rng, 0:5)) for _ in 1:n]),
        day = holed(Date[Date(1969, 12, 1) + Day(rand(rng, 0:99)) for _ in 1:n]),
        void = fill(missing, n),
    )
end

rows_at(columns, index) = map(column -> Any[k === missing ? k : column[k] for k in index], columns)

function test_tables(device)
    on(A) = DeviceArray(A; device)
    rng = Xoshiro(9)

    @testset "random tables of $n rows" for n in (0, 1, 63, 64, 65, 1025)
        columns = random_columns(rng, n)
        table = Table(columns; device)
        @test size(table) == (n, 6) && IxView.device(table) == device && has_rows(table, columns)
        for m in (rand(rng, Bool, n), zeros(Bool, n), ones(Bool, n))
            @test has_rows(IxView.filter(table, on(m)), rows_at(columns, findall(m)))
        end
        index = n == 0 ? Int[] : rand(rng, 1:n, 70)
        @test has_rows(IxView.take(table, on(index)), rows_at(columns, index))
        for k in index[1:min(end, 4)]
            @test isequal(IxView.row(table, k), map(column -> column[k], columns))
        end
    end

    columns = (n = [10, 20, 30, 40], s = ["a", missing, "", "dd"])
    table = Table(columns; device)

    @testset "a missing mask drops the row, and a missing index gives a missing row" begin
        m, index = [true, missing, false, true], [4, missing, 1]
        for place in (identity, v -> Column(v; device))
            @test has_rows(IxView.filter(table, place(m)), rows_at(columns, [1, 4]))
            @test has_rows(IxView.take(table, place(index)), rows_at(columns, index))
        end
    end

    @testset "null counts are exact" begin
        column = Column([k % 10 == 0 ? missing : k for k in 0:69]; device)
        kept = IxView.filter(column, on([iseven(k) for k in 0:69]))
        @test (length(kept), IxView.null_count(kept)) == (35, 7)
    end

    @testset "take has the modes and faults of a view" begin
        index = on([4, 0, 6])
        for (mode, rows) in (:skip => [4, missing, missing], :clip => [4, 1, 4], :wrap => [4, 4, 2])
            @test has_rows(IxView.take(table, index; mode), rows_at(columns, rows))
        end
        fault = (@test_throws IxView.BoundsError IxView.take(table, index)).value
        @test (fault.index, fault.position, fault.axis, fault.extent) == (0, 2, 1, 4)
    end

    @testset "a column is an array whose nulls are `missing`" begin
        values = ixview(Column([1.0, missing, -4.0, 8.0]; device))
        @test sum(values) == 5 && holds(values, [1.0, missing, -4.0, 8.0])
        @test has_rows(IxView.filter(table, lazy.(values .< 2)), rows_at(columns, [1, 3]))
    end

    @testset "a column from a scalar" begin
        for value in Any[2.5, true, "né", "", missing, Date(2020, 2, 29)], n in (0, 70)
            found = collect(IxView.fill_column(value, n; device))
            @test isequal(found, fill(value, n)) && eltype(found) == typeof(value)
        end
        nulls = IxView.fill_column(String, missing, 3; device)
        @test IxView.device(nulls) == device && IxView.null_count(nulls) == 3
        @test collect(nulls) isa Vector{Union{Missing,String}}
    end

    @testset "device vectors are used in place, and the others join them" begin
        D = on([1.0, 2.0])
        mixed = Table((s = ["a", "b"], x = D, flag = on([false, true])))
        @test IxView.device(mixed) == device
        @test IxView.Raw.ixv_table_buffer(mixed[:x].held, 1) == IxView.Raw.ixv_array_data(D.node)
        back = Table(mixed; device = IxView.cpu())
        @test IxView.device(back) == IxView.cpu()
        @test has_rows(back, (s = ["a", "b"], x = [1.0, 2.0], flag = [false, true]))
        kept = IxView.filter(columns, on([false, true, true, false]))
        @test IxView.device(kept) == device && has_rows(kept, rows_at(columns, [2, 3]))
    end

    device == IxView.cpu() || return

    @testset "each type comes back as itself" begin
        moments = Any[DateTime(1960, 1, 2, 3, 4, 5, 6), Time(1, 2, 3, 4, 5, 6), Nanosecond(-7)]
        for value in Any[Int8(-1), typemax(UInt64), Float16(0.5), [0xff, 0x00], moments...]
            found = collect(Column([value]))
            @test found == [value] && eltype(found) == typeof(value)
        end
    end

    @testset "host vectors are used in place, and other arrays are copied" begin
        x, flags = [1.0, 2.0, 3.0], BitVector([1, 0, 1])
        shared = Table((; x, flags, back = view(x, 3:-1:1), range = 1:3, text = split("a b c")))
        @test IxView.Raw.ixv_table_buffer(shared[1].held, 1) == pointer(x)
        @test IxView.Raw.ixv_table_buffer(shared[2].held, 1) == pointer(flags.chunks)
        @test IxView.row(shared, 3) == (x = 3.0, flags = true, back = 1.0, range = 3, text = "c")
        push!(x, 4.0)
        @test_throws "resized" NamedTuple(shared)
        @test_throws "resized" IxView.filter(shared, flags)
    end

    @testset "nested tables, no columns, and other indices" begin
        nested = IxView.take((id = [1, 2], at = (x = [0.5, 1.5],)), [2, missing])
        @test isequal(IxView.row(nested, 1), (id = 2, at = (x = 1.5,))) && nested[:at] isa Table
        @test has_rows(IxView.filter((;), Bool[]), (;))
        @test has_rows(IxView.take(table, 2:3), rows_at(columns, 2:3))
        @test has_rows(IxView.take(table, prepare([3, 3], 4)), rows_at(columns, [3, 3]))
        @test has_rows(IxView.take(table, [missing]), rows_at(columns, [missing]))
        @test keys(table) == [:n, :s] && IxView.row(table[:s], 4) == "dd"
        @test repr(table) == "4×2 IxView.Table (n, s) on IxView.cpu()"
    end

    @testset "wrong arguments" begin
        @test_throws "column `b` has 1 row, but column `a` has 2" Table((a = [1, 2], b = [1]))
        @test_throws "column `z` has elements of type ComplexF64" Table((z = [1.0im],))
        @test_throws "column `z` has elements of type Any" Table((z = Any[1],))
        @test_throws "column `m` is a Matrix" Table((m = zeros(1, 1),))
        @test_throws "not valid UTF-8" Column(["\xff"])
        @test_throws "size (1,) does not match 4 rows" IxView.filter(table, [true])
        @test_throws "array of Bool" IxView.filter(table, table[:n])
        @test_throws "use `IxView.filter`" IxView.take(table, trues(4))
        @test_throws DimensionMismatch IxView.take(table, [1 2])
        @test_throws DimensionMismatch IxView.take(table, prepare([1], 5))
        @test_throws BoundsError IxView.row(table, 0)
        @test_throws BoundsError table[3]
        @test_throws KeyError table[:other]
        @test_throws "not an array of bools or numbers" ixview(table[:s])
        @test_throws "table[:name]" table .> 0
        @test_throws InexactError IxView.fill_column(Int, 1.5, 2)
        @test_throws "-1 rows" IxView.fill_column(1, -1)
    end
end

function test_foreign_tables()
    x = CuArray([1.0, 2.0, 3.0])
    table = Table((; x, s = ["a", missing, "c"], flag = CuArray([true, false, false])))
    @test IxView.device(table) == IxView.device(x)
    @test UInt(IxView.Raw.ixv_table_buffer(table[:x].held, 1)) == UInt(pointer(x))
    kept = CUDA.stream!(() -> IxView.filter(table, CuArray([false, true, true])), CuStream())
    @test has_rows(kept, (x = [2.0, 3.0], s = [missing, "c"], flag = [false, false]))
    @test IxView.row(IxView.take(table, CuArray([3, 1])), 2) == (x = 1.0, s = "a", flag = true)
    CUDACore.unsafe_free!(x)
    @test_throws "freed" IxView.row(table, 1)
end
