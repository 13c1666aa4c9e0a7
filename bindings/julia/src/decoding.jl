# Columns as Julia's vectors. Below `on_host`, every table is on the host.
#
# Only the wanted rows of a child are read, since it may hold anything under a null of its parent.
# Rows count from 0 here.

"""
    NamedTuple(table::IxView.Table)

Wait, and copy each column to a `Vector`. Its element type has `Missing` only if some row is.
"""
Base.NamedTuple(table::Table) = decoded_columns(on_host(table.held))

"Wait, and copy a column to a `Vector`. Its element type has `Missing` only if some row is."
Base.collect(column::Column) = decoded(on_host(column.held))

function on_host(held::Held)::Held
    check_borrowed(held.parts)
    return moved(held, cpu())
end

const Rows = AbstractVector{Int}

all_rows(held::Held)::Rows = 0:(row_count(held) - 1)

decoded(held::Held)::Vector =
    end_to_end(Any[decoded(chunk, all_rows(chunk)) for chunk in chunks_of(held)])

"A struct's own nulls go to each of its columns."
function decoded_columns(held::Held)::NamedTuple
    names = Tuple(names_of(held))
    pieces = map(chunks_of(held)) do chunk
        column(child) = where_valid(rows -> decoded(child, rows), chunk, all_rows(chunk))
        return Any[column(child) for child in children_of(chunk)]
    end
    columns = Any[end_to_end(Any[piece[k] for piece in pieces]) for k in eachindex(names)]
    return NamedTuple{names}(Tuple(columns))
end

function end_to_end(pieces::Vector{Any})::Vector
    length(pieces) == 1 && return only(pieces)
    T = mapreduce(eltype, promote_type, pieces)
    return foldl(append!, pieces; init = T[])
end

function bits_at(held::Held, buffer::Int, rows::Rows)::Vector{Bool}
    bytes, offset = Ptr{UInt8}(Raw.ixv_table_buffer(held, buffer)), Raw.ixv_table_offset(held)
    bit(k) = isodd(unsafe_load(bytes, k ÷ 8 + 1) >> (k % 8))
    return GC.@preserve held Bool[bit(offset + row) for row in rows]
end

function numbers_at(held::Held, ::Type{S}, rows::Rows)::Vector{S} where {S}
    start = Ptr{S}(Raw.ixv_table_buffer(held, 1)) + sizeof(S) * Raw.ixv_table_offset(held)
    return GC.@preserve held S[unsafe_load(start, row + 1) for row in rows]
end

"What `read` gives for those of `rows` that are valid, and `missing` for the others."
function where_valid(@nospecialize(read), held::Held, rows::Rows)::Vector
    Raw.ixv_table_buffer(held, 0) == C_NULL && return read(rows)
    valid = bits_at(held, 0, rows)
    all(valid) && return read(rows)
    values = read(rows[valid])
    return setindex!(Vector{Union{Missing,eltype(values)}}(missing, length(rows)), values, valid)
end

decoded(held::Held, rows::Rows)::Vector = where_valid(at -> valid_values(held, at), held, rows)

function valid_values(held::Held, rows::Rows)::Vector
    text = format_of(held)
    text == "n" && return fill(missing, length(rows))
    text == "b" && return bits_at(held, 1, rows)
    text in ("u", "U", "vu") && return String[String(bytes) for bytes in text_at(held, rows)]
    text in ("z", "Z", "vz") && return text_at(held, rows)
    startswith(text, '+') && return nested_values(held, text, rows)
    code = Raw.ixv_table_dtype(held)
    code == 0 && return wide_values(text, bytes_at(held, rows))
    numbers = numbers_at(held, TYPES[code], rows)
    Raw.ixv_table_has_dictionary(held) != 0 && return looked_up(held, numbers)
    text == "tiM" && return Dates.Month.(numbers)
    format = find_format(known -> startswith(text, known.text)) # a timestamp's zone comes after
    return format.unit === nothing ? numbers : moments(format.type, format.unit, numbers)
end

moments(::Type{T}, ::Type{U}, numbers::Vector) where {T,U} = T[restored(T, U, x) for x in numbers]

function looked_up(held::Held, positions::Vector)::Vector
    dictionary = part_of(Raw.ixv_table_dictionary, held)
    bad = findfirst(position -> !(0 <= position < row_count(dictionary)), positions)
    bad === nothing && return decoded(dictionary, Vector{Int}(positions))
    has = "its dictionary has $(counted(row_count(dictionary), "value"))"
    throw(ArgumentError("column `$(name_of(held))` has the index $(positions[bad]), but $has"))
end

"Where a row has its value: in which buffer or child, from where on, and how much of that."
struct Span
    part::Int
    first::Int
    count::Int
end

function spans_at(held::Held, rows::Rows)::Vector{Span}
    numbers = zeros(Int64, 3)
    return Span[(check(Raw.ixv_table_span(held, row, numbers)); Span(numbers...)) for row in rows]
end

function unsafe_copy(start::Ptr{Cvoid}, count::Integer)::Vector{UInt8}
    bytes = Vector{UInt8}(undef, count)
    GC.@preserve bytes unsafe_copyto!(pointer(bytes), Ptr{UInt8}(start), count)
    return bytes
end

function text_at(held::Held, rows::Rows)::Vector{Vector{UInt8}}
    bytes((; part, first, count)) = unsafe_copy(Raw.ixv_table_buffer(held, part) + first, count)
    return GC.@preserve held map(bytes, spans_at(held, rows))
end

function bytes_at(held::Held, rows::Rows)::Vector{Vector{UInt8}}
    width = Raw.ixv_table_width(held)
    start = Raw.ixv_table_buffer(held, 1) + width * Raw.ixv_table_offset(held)
    return GC.@preserve held [unsafe_copy(start + width * row, width) for row in rows]
end

"Decimals, intervals and binary of a fixed size, from their bytes."
function wide_values(text::String, values::Vector{Vector{UInt8}})::Vector
    startswith(text, "w:") && return values
    startswith(text, "d:") || return Dates.CompoundPeriod[interval(bytes) for bytes in values]
    tick = (big(1) // 10)^parse(Int, split(text, ',')[2])
    whole(bytes) = evalpoly(big(256), BigInt[bytes[1:(end - 1)]; bytes[end] % Int8])
    return Rational{BigInt}[whole(bytes) * tick for bytes in values]
end

function interval(bytes::Vector{UInt8})::Dates.CompoundPeriod
    first, second = reinterpret(Int32, bytes)
    length(bytes) == 8 && return Dates.Day(first) + Dates.Millisecond(second)
    return Dates.Month(first) + Dates.Day(second) + Dates.Nanosecond(reinterpret(Int64, bytes)[2])
end

function nested_values(held::Held, text::String, rows::Rows)::Vector
    children = children_of(held)
    if text == "+s"
        columns = Any[decoded(child, rows) for child in children]
        T = NamedTuple{Tuple(names_of(held)),Tuple{map(eltype, columns)...}}
        return T[T(Tuple(column[k] for column in columns)) for k in eachindex(rows)]
    end
    spans = spans_at(held, rows)
    text == "+r" && return decoded(children[2], Int[span.first for span in spans])
    startswith(text, "+u") && return union_values(children, spans)
    inner = Int[span.first + k for span in spans for k in 0:(span.count - 1)]
    text == "+m" || return lists(decoded(only(children), inner), spans)
    keys, values = (decoded(child, inner) for child in children_of(only(children)))
    return lists(Pair{eltype(keys),eltype(values)}.(keys, values), spans)
end

function lists(elements::Vector{T}, spans::Vector{Span})::Vector{Vector{T}} where {T}
    ends = cumsum(Int[span.count for span in spans])
    return [elements[(last - span.count + 1):last] for (last, span) in zip(ends, spans)]
end

function union_values(children::Vector{Held}, spans::Vector{Span})::Vector{Any}
    values = Vector{Any}(undef, length(spans))
    for (k, child) in enumerate(children)
        own = Base.findall(span -> span.part == k - 1, spans)
        values[own] = decoded(child, Int[spans[at].first for at in own])
    end
    return values
end
