# Columns of every Arrow type: in dot syntax, through selections, and in chunks.

"As `produce`, for an array with children."
function nest((schema, array), children...; names = ["c$k" for k in eachindex(children)])
    for (child, name) in zip(children, names)
        child[1].name = address_of(name)
    end
    for (k, parent) in enumerate((schema, array))
        parent.n_children = length(children)
        parent.children = address_of(Ptr{Cvoid}[address_of(child[k]) for child in children])
    end
    return schema, array
end

plain(format, values) = produce(format, length(values), nothing, values)

function test_comparisons(device)
    column(x) = Column(x isa Tuple ? consume(x) : x; device)
    names, days = ["tea", missing, "", "té"], [Date(2020), Date(1969), missing, Date(2021)]
    s, d = column(names), column(days)
    seconds, millis = column(plain("tss:", [1, 2])), column(plain("tsm:", [1000, 2]))

    @testset "text" begin
        @test shows(s .== "tea", names .== "tea")
        @test shows(s .< reverse(names), names .< reverse(names))
        @test shows(in.(s, Ref(Set(["", "té"]))), [false, missing, true, true])
        @test holds(ismissing.(s), [false, true, false, false])
        schema, array = produce("c", 3, [0b101], Int8[1, 99, 0])
        words = produce("u", 2, nothing, Int32[0, 1, 3], "abc")
        schema.dictionary, array.dictionary = address_of(words[1]), address_of(words[2])
        @test shows(column((schema, array)) .== "bc", [true, missing, false])
    end

    @testset "units and scales are reconciled" begin
        @test shows(d .< DateTime(2020, 1, 1, 1), days .< DateTime(2020, 1, 1, 1))
        @test shows(seconds .== millis, [true, false])
        @test shows(ixview(seconds) .== ixview(millis), [true, false])
        @test shows(lazy.(ixview(d) .+ 1) .> DateTime(2020, 6), days .> Date(2020, 6))
        @test shows(d .+ Day(1), days .+ Day(1))
        @test shows(seconds .- millis, Millisecond.([0, 1998]))
        @test shows(column([Second(60), Second(61)]) .== Minute(1), [true, false])
        utc = Column([DateTime(1970) + Second(1)]; zone = "UTC")
        @test shows(column(plain("tss:Europe/Oslo", [1, 2])) .== utc, [true, false])
        cents = column(plain("d:9,2", Int128[150, -1]))
        @test shows(cents .== 3 // 2, [true, false]) && shows(cents, [3 // 2, -1 // 100])
    end

    @testset "what has no meaning is no constant" begin
        @test_throws IxView.LibraryError s .== 1
        @test_throws IxView.LibraryError column([1, 2]) .== "a"
        @test_throws IxView.LibraryError column([1, 2]) .+ 1 .== Date(2020)
        @test_throws IxView.LibraryError d .+ d
        @test_throws IxView.LibraryError column(plain("tss:UTC", [1])) .== DateTime(1970)
        @test_throws "plain counts" ixview(d) .== "a"
        @test_throws "`.==`" s == "tea"
        @test_throws DimensionMismatch s .== seconds
    end
end

function test_nested(device)
    numbers() = produce("l", 4, [0b1011], [1, 2, 3, 4])
    text() = produce("u", 3, nothing, Int32[0, 1, 2, 3], "abc")
    entries() = nest(produce("+s", 3, nothing), text(), plain("l", [1, 2, 3]))
    long = "more than twelve bytes"
    prefix = only(reinterpret(Int32, codeunits(long)[1:4]))
    views = Int32[2, 0x6261, 0, 0, 0, 0, 0, 0, 22, prefix, 0, 0]
    cases = Any[
        nest(produce("+l", 3, [0b101], Int32[0, 1, 2, 4]), numbers()) =>
            [[1], missing, [missing, 4]],
        nest(produce("+w:1", 3, nothing; offset = 1), numbers()) => [[2], [missing], [4]],
        nest(produce("+m", 3, nothing, Int32[0, 2, 2, 3]), entries()) =>
            [["a" => 1, "b" => 2], [], ["c" => 3]],
        produce("vu", 3, [0b101], views, long, [22]) => ["ab", missing, long],
    ]
    device == IxView.cpu() && push!(
        cases,
        nest(produce("+vl", 3, nothing, Int32[3, 0, 0], Int32[1, 0, 2]), numbers()) =>
            [[4], [], [1, 2]],
        nest(produce("+ud:4,7", 3, Int8[7, 4, 4], Int32[1, 2, 3]), numbers(), text()) =>
            ["b", missing, 4],
        nest(produce("+r", 3; offset = 1), plain("i", Int32[2, 4, 5]), text()) => ["a", "b", "b"],
    )
    @testset "the format $(unsafe_string(structs[1].format))" for (structs, expected) in cases
        given = consume(structs)
        column = Column(given; device)
        @test shows(IxView.filter(column, [false, true, true]), expected[2:3])
        @test shows(IxView.take(column, [3, 1, 3]), expected[[3, 1, 3]])
        @test isequal(IxView.row(column, 3), expected[3])
        @test shows(IxView.concatenate([given, given]), [expected; expected])
    end

    @testset "a field is missing under a missing struct" begin
        table = Table(consume(nest(produce("+s", 2, [0b01]), plain("l", [1, 2]))); device)
        @test sum(ixview(table[:c1])) == 1 && has_rows(table, (c1 = [1, missing],))
    end

    @testset "a stream's chunks stay chunks" begin
        pieces = [Table((n = [1, 2], s = ["a", "b"])), Table((n = [missing, 4], s = ["c", "b"]))]
        columns, stream = (n = [1, 2, missing, 4], s = ["a", "b", "c", "b"]), fill(C_NULL, 5)
        IxView.to_arrow_stream(IxView.from_chunks(pieces), address_of(stream))
        table = IxView.from_arrow_stream(address_of(stream))
        ccall(stream[4], Cvoid, (Ptr{Cvoid},), stream)
        @test size.(IxView.chunks(table), 1) == [2, 2] && has_rows(table, columns)
        @test keys(table) == [:n, :s] && IxView.row(table, 4) == (n = 4, s = "b")
        placed = Table(table; device)
        @test has_rows(IxView.filter(placed, placed[:s] .== "b"), rows_at(columns, [2, 4]))
    end
end
