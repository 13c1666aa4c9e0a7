# Julia's vectors as columns.

# What the library has of Julia's memory, until it calls `end_loan`. A table that was exported may
# outlive every Julia object that refers to it.
const LOANS = Dict{Ptr{Cvoid},Node}()
const LOANS_LOCK = Threads.SpinLock()

function end_loan(key::Ptr{Cvoid})::Nothing
    Base.@lock LOANS_LOCK delete!(LOANS, key)
    return nothing
end

"A vector as dense memory that lives for as long as the library needs it."
function buffer(node::Node)::Node
    is_memory = Raw.ixv_array_kind(node) == Raw.IXV_KIND_MEMORY
    is_dense = is_memory && GC.@preserve node unsafe_load(Raw.ixv_array_strides(node)) == 1
    is_dense || return copy_to_device(node, device(node))
    isempty(node.borrowed) && return node
    check_borrowed(node)
    loan, out, (; type, id) = joined([node]), Ref(C_NULL), device(node)
    key, callback = pointer_from_objref(loan), @cfunction(end_loan, Cvoid, (Ptr{Cvoid},))
    memory = (Raw.ixv_array_data(node), dtype(node.type), 1, sizes_of(node), C_NULL)
    Base.@lock LOANS_LOCK LOANS[key] = loan
    error = Raw.ixv_wrap_owned(type, id, memory..., Raw.IXV_READ_ONLY, callback, key, out)
    error == C_NULL || end_loan(key)
    check(error)
    return adopt(out, (node,))
end

buffer(vector::AbstractVector)::Node = buffer(describe_or_collect(vector))
buffer(vector::BitVector)::Node = buffer(chunk_bytes(vector))
buffer(::Nothing) = nothing

"A column over these vectors, of which any may be `nothing`."
function wrapped_column(format::String, rows::Int, vectors::Vector{Any})::Held
    buffers, out = Any[buffer(vector) for vector in vectors], Ref(C_NULL)
    validity, values, bytes = (something(node, C_NULL) for node in buffers)
    check(Raw.ixv_table_wrap(format, 0, rows, validity, values, bytes, out))
    shared(node) = node !== nothing && node.type !== Bool # those are copied, as bits
    return adopt_table(out, Node[node for node in buffers if shared(node)])
end

"The elements of a vector now, with their nulls and their unit, as a column."
function column_of(node::Node)::Held
    copy = copy_to_device(node, device(node)) # the column shares it
    held = new_table((queue, out) -> Raw.ixv_table_from_array(queue, copy, out), device(copy), copy)
    inherit!(held.parts, copy)
    return held
end

"A vector as a column on its own device. `what` names it in an error."
function encoded(@nospecialize(vector::AbstractVector), what::String)::Held
    Base.require_one_based_indexing(vector)
    T, rows = nonmissingtype(eltype(vector)), length(vector)::Int
    format = format_for(T, what)
    format == "n" && return wrapped_column(format, rows, Any[nothing, nothing, nothing])
    if needs_download(vector) && (T === Bool || Missing <: eltype(vector))
        return column_of(describe_or_collect(vector))
    end
    validity = Missing <: eltype(vector) ? present(vector) : nothing
    if T <: Bytelike
        offsets, bytes = concatenated(vector)
        format = format_for_bytes(format, length(bytes))
        narrowed = isuppercase(only(format)) ? offsets : convert(Vector{Int32}, offsets)
        return wrapped_column(format, rows, Any[validity, narrowed, bytes])
    end
    return wrapped_column(format, rows, Any[validity, stored_values(vector), nothing])
end

encoded(x::Tabular, ::String)::Held = x.held
encoded(columns::NamedTuple, ::String)::Held = Table(columns).held
encoded(@nospecialize(x), what::String) =
    throw(ArgumentError("$what is a $(typeof(x)), but must be a vector"))

"Where a vector is not `missing`, or nothing if that is everywhere."
function present(vector::AbstractVector)::Union{BitVector,Nothing}
    validity = BitVector(!ismissing(x) for x in vector)
    return all(validity) ? nothing : validity
end

function stored_values(@nospecialize(vector::AbstractVector))::AbstractVector
    eltype(vector) <: Element && return vector
    T = nonmissingtype(eltype(vector))
    return stored_numbers(T <: Element ? T : T === Date ? Int32 : Int64, vector)
end

stored_numbers(::Type{S}, A::AbstractArray) where {S} =
    S[x === missing ? zero(S) : stored(x) for x in A]

function concatenated(vector::AbstractVector)::Tuple{Vector{Int64},Vector{UInt8}}
    offsets, bytes = zeros(Int64, length(vector) + 1), UInt8[]
    for (k, x) in enumerate(vector)
        x === missing || append!(bytes, stored(x))
        offsets[k + 1] = length(bytes)
    end
    return offsets, bytes
end

function Column(
    x::Union{AbstractVector,Column};
    device::Union{Device,Nothing} = nothing,
    zone::Union{AbstractString,Nothing} = nothing,
)
    held = encoded(x, "the vector")
    return Column(moved(zone === nothing ? held : zoned(held, zone), device))
end

function zoned(held::Held, zone::AbstractString)::Held
    format = format_of(held)
    occursin(r"^ts.:$", format) ||
        throw(ArgumentError("a `zone` is for timestamps with none, not the format $(repr(format))"))
    return column_of(with_unit(counts_of(values_node(held)), format * zone))
end

Table(table::Table; device::Union{Device,Nothing} = nothing) = Table(moved(table.held, device))

Table(@nospecialize(columns::NamedTuple); device::Union{Device,Nothing} = nothing) =
    Table(gathered_columns(columns, device))

function gathered_columns(@nospecialize(named::NamedTuple), place::Union{Device,Nothing})::Held
    names = String[string(fieldname(typeof(named), k)) for k in 1:nfields(named)]
    columns = Held[encoded(getfield(named, k), "column `$(names[k])`") for k in eachindex(names)]
    rows = isempty(columns) ? 0 : row_count(columns[1])
    for (name, column) in zip(names, columns)
        row_count(column) == rows && continue
        has = "column `$name` has $(counted(row_count(column), "row"))"
        throw(DimensionMismatch("$has, but column `$(names[1])` has $rows"))
    end
    target = something(place, device(joined(Node[column.parts for column in columns])))
    map!(column -> moved(column, target), columns, columns)
    pointers, out = Ptr{Cvoid}[@atomic column.pointer for column in columns], Ref(C_NULL)
    GC.@preserve columns begin
        check(Raw.ixv_table_from_columns(rows, length(names), names, pointers, out))
    end
    return moved(adopt_table(out, Node[column.parts for column in columns]), target)
end

"""
    IxView.fill_column([T,] value, rows; device = IxView.cpu())

A [`Column`](@ref) of `rows` copies of `value`, made on `device`. With `T`, the value is converted
to that type, and `missing` gives a column of `T` in which every row is missing. It waits.
"""
function fill_column(T::Type, value, rows::Integer; device::Device = cpu())::Column
    rows < 0 && throw(ArgumentError("a column cannot have $rows rows"))
    format = format_for(nonmissingtype(T), "the column")
    bytes = value === missing ? nothing : bytes_of(stored(convert(T, value)))
    size = bytes === nothing ? 0 : length(bytes)
    text = format_for_bytes(format, widemul(size, rows))
    held = new_table(device, Node(Nothing, device)) do queue, out
        Raw.ixv_table_fill(queue, text, something(bytes, C_NULL), size, rows, out)
    end
    return Column(held)
end

fill_column(value, rows::Integer; device::Device = cpu())::Column =
    fill_column(typeof(value), value, rows; device)

bytes_of(x::Real)::Vector{UInt8} = reinterpret(UInt8, [x])
bytes_of(x::AbstractVector{UInt8})::Vector{UInt8} = x
