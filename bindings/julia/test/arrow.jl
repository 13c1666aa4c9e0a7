# The Arrow C structs, as another package would make and read them.

Base.@kwdef mutable struct ArrowSchema
    format::Ptr{UInt8} = C_NULL
    name::Ptr{UInt8} = C_NULL
    metadata::Ptr{UInt8} = C_NULL
    flags::Int64 = 2
    n_children::Int64 = 0
    children::Ptr{Ptr{Cvoid}} = C_NULL
    dictionary::Ptr{Cvoid} = C_NULL
    release::Ptr{Cvoid} = C_NULL
    private_data::Ptr{Cvoid} = C_NULL
end

"An `ArrowDeviceArray`, which starts with an `ArrowArray`."
Base.@kwdef mutable struct ArrowArray
    length::Int64 = 0
    null_count::Int64 = -1
    offset::Int64 = 0
    n_buffers::Int64 = 0
    n_children::Int64 = 0
    buffers::Ptr{Ptr{Cvoid}} = C_NULL
    children::Ptr{Ptr{Cvoid}} = C_NULL
    dictionary::Ptr{Cvoid} = C_NULL
    release::Ptr{Cvoid} = C_NULL
    private_data::Ptr{Cvoid} = C_NULL
    device_id::Int64 = 0
    device_type::Int32 = 0
    sync_event::Ptr{Cvoid} = C_NULL
    reserved::NTuple{3,Int64} = (0, 0, 0)
end

const PRODUCED = Any[] # all that the structs point to

function address_of(x)::Ptr{Cvoid}
    push!(PRODUCED, x)
    return x isa Union{Array,String} ? pointer(x) : pointer_from_objref(x)
end

release_struct(x) = ccall(x.release, Cvoid, (Ptr{Cvoid},), address_of(x))

"An array's `private_data` points to a count of these calls."
function count_release(pointer::Ptr{Ptr{Cvoid}})::Nothing
    calls = Ptr{Int}(unsafe_load(pointer, 10))
    unsafe_store!(calls, unsafe_load(calls) + 1)
    unsafe_store!(pointer, C_NULL, 9)
    return nothing
end

release_callback() = @cfunction(count_release, Cvoid, (Ptr{Ptr{Cvoid}},))

"A schema, an array, and a vector whose element counts the array's releases."
function produce(format, length, buffers...; offset = 0)
    calls, release = [0], release_callback()
    pointers = Ptr{Cvoid}[buffer === nothing ? C_NULL : address_of(buffer) for buffer in buffers]
    schema = ArrowSchema(; format = address_of(format), name = address_of("c"), release)
    array = ArrowArray(; length, offset, release, private_data = address_of(calls))
    array.n_buffers, array.buffers = Base.length(pointers), address_of(pointers)
    return schema, array, calls
end

consume((schema, array)) = IxView.from_arrow(address_of(schema), address_of(array))

"Finalize what is unreachable, and let the library give back the memory."
function collect_all()
    for _ in 1:2
        GC.gc()
        IxView.synchronize()
    end
end

function test_arrow(device)
    @testset "a table leaves and comes back through the device interface" begin
        columns, schema, array = random_columns(Xoshiro(10), 100), ArrowSchema(), ArrowArray()
        table = Table(columns; device)
        IxView.to_arrow_device(table, address_of(schema), address_of(array))
        @test (unsafe_string(schema.format), schema.n_children, array.length) == ("+s", 6, 100)
        @test array.device_type == device.type
        back = IxView.from_arrow_device(address_of(schema), address_of(array); device)
        release_struct(schema)
        @test array.release == C_NULL && IxView.device(back) == device && has_rows(back, columns)
        if device != IxView.cpu()
            @test_throws "ArrowDeviceArray" IxView.to_arrow(table, C_NULL, address_of(array))
        end
    end

    @testset "a slice keeps its nulls in place" begin
        valid = BitVector(!(k in (33, 38)) for k in 0:39)
        column = consume(produce("l", 19, valid.chunks, collect(0:39); offset = 21))
        expected = [k in (33, 38) ? missing : k for k in 21:39]
        @test IxView.null_count(column) === nothing && isequal(collect(column), expected)
        kept = IxView.filter(Column(column; device), trues(19))
        @test IxView.null_count(kept) == 2 && isequal(collect(kept), expected)
    end

    device == IxView.cpu() || return

    @testset "a stream has the table as its one chunk" begin
        stream, schema, array, rest = fill(C_NULL, 5), ArrowSchema(), ArrowArray(), ArrowArray()
        IxView.to_arrow_stream(Table((n = [1, missing],)), address_of(stream))
        for (callback, out) in zip(stream[[1, 2, 2]], (schema, array, rest))
            @test ccall(callback, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), stream, address_of(out)) == 0
        end
        ccall(stream[4], Cvoid, (Ptr{Cvoid},), stream)
        @test rest.release == C_NULL
        @test isequal(NamedTuple(consume((schema, array))), (n = [1, missing],))
        release_struct(schema)
    end

    @testset "chunks are concatenated" begin
        chunks = [Table((s = ["a", missing], b = [true, false])), Table((s = ["bc"], b = [true]))]
        expected = (s = ["a", missing, "bc"], b = [true, false, true])
        @test isequal(NamedTuple(IxView.concatenate(chunks)), expected)
        @test collect(IxView.concatenate([Column([1]), Column([2, 3])])) == [1, 2, 3]
        @test_throws IxView.LibraryError IxView.concatenate([Column([1]), Column([2.0])])
        @test_throws IxView.LibraryError IxView.concatenate([])
        @test_throws ArgumentError IxView.concatenate([[1], [2]])
    end

    @testset "formats that Julia's vectors are not written as" begin
        text = consume(produce("U", 2, nothing, [0, 1, 3, 3], "abc"; offset = 1))
        @test collect(text) == ["bc", ""]
        moment(format, count) = only(collect(consume(produce(format, 1, nothing, [count]))))
        @test moment("tsu:", 2000) == DateTime(1970) + Millisecond(2)
        @test_throws InexactError moment("tsu:", 1)
        @test moment("tsm:Asia/Tokyo", 1) == DateTime(1970) + Millisecond(1)
        @test moment("tiM", Int32(3)) == Month(3) && moment("w:2", 0x0201) == [1, 2]
        @test moment("tin", (Int32(1), Int32(2), 3)) == Month(1) + Day(2) + Nanosecond(3)
        schema, array = produce("c", 3, [0b101], Int8[1, 99, 0])
        words = produce("u", 2, nothing, Int32[0, 1, 3], "abc")
        schema.dictionary, array.dictionary = address_of(words[1]), address_of(words[2])
        column = consume((schema, array))
        @test isequal(collect(column), ["bc", missing, "a"]) && IxView.row(column, 3) == "a"
    end

    @testset "an array is released once, and not if it is refused" begin
        schema, array, calls = produce("l", 2, nothing, [5, 6])
        holder = Any[] # only other tasks see the view, so this one's stack cannot keep it
        wait(@async (push!(holder, ixview(consume((schema, array)))); nothing))
        collect_all()
        @test array.release == C_NULL && calls == [0]
        @test fetch(@async sum(pop!(holder))) == 11
        collect_all()
        @test calls == [1]
        schema, array, calls = produce("?", 0, nothing, Int32[0])
        @test_throws "format" consume((schema, array))
        @test array.release != C_NULL && calls == [0]
    end

    @testset "an export keeps Julia's vector alive until it is released" begin
        array = ArrowArray()
        function lend()
            x = [1.5, 2.5]
            IxView.to_arrow(Column(x), C_NULL, address_of(array))
            return WeakRef(x)
        end
        vector = fetch(@async lend())
        collect_all()
        @test fetch(@async vector.value !== nothing)
        @test unsafe_load(Ptr{Float64}(unsafe_load(array.buffers, 2)), 2) == 2.5
        release_struct(array)
        collect_all()
        @test vector.value === nothing
    end
end
