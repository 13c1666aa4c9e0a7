# Columns as Julia's vectors. Below `on_host`, every table is on the host.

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

"A struct's own nulls go to each of its columns."
function decoded_columns(held::Held)::NamedTuple
    columns, validity = columns_of(held), validity_of(held)
    names = Tuple(Symbol[Symbol(name_of(column)) for column in columns])
    return NamedTuple{names}(Tuple(Any[decoded(column, validity) for column in columns]))
end

function bits_of(held::Held, buffer::Int)::BitVector
    bytes, offset = Ptr{UInt8}(Raw.ixv_table_buffer(held, buffer)), Raw.ixv_table_offset(held)
    positions = offset:(offset + row_count(held) - 1)
    bit(k) = isodd(unsafe_load(bytes, k ÷ 8 + 1) >> (k % 8))
    return GC.@preserve held BitVector(bit(k) for k in positions)
end

validity_of(held::Held)::BitVector =
    Raw.ixv_table_buffer(held, 0) == C_NULL ? trues(row_count(held)) : bits_of(held, 0)

"The first `count` values or offsets."
function numbers_of(held::Held, ::Type{S}, count::Int)::Vector{S} where {S}
    start = Ptr{S}(Raw.ixv_table_buffer(held, 1)) + sizeof(S) * Raw.ixv_table_offset(held)
    return GC.@preserve held count == 0 ? S[] : copy(unsafe_wrap(Array, start, count))
end

"`value(k)` for each valid row, and `missing` for the others, whose memory may hold anything."
function rows_of(value::F, ::Type{T}, valid::BitVector)::Vector where {F,T}
    all(valid) && return T[value(k) for k in eachindex(valid)]
    return Union{Missing,T}[valid[k] ? value(k) : missing for k in eachindex(valid)]
end

function decoded(held::Held, outer::BitVector = trues(row_count(held)))::Vector
    text, valid = format_of(held), validity_of(held) .& outer
    text == "n" && return fill(missing, length(valid))
    text == "b" && return rows_of(Base.Fix1(getindex, bits_of(held, 1)), Bool, valid)
    text == "+s" && return decoded_structs(decoded_columns(held), valid)
    if haskey(TEXT_FORMATS, text)
        offsets = Raw.ixv_table_width(held) == sizeof(Int32) ? Int32 : Int64
        return decoded_text(held, TEXT_FORMATS[text], offsets, valid)
    end
    format = find_format(known -> known.text == text)
    if format === nothing
        what = isempty(name_of(held)) ? "the column" : "column `$(name_of(held))`"
        throw(ArgumentError("$what has the Arrow format $(repr(text)), which IxView cannot read"))
    end
    numbers = numbers_of(held, TYPES[Raw.ixv_table_dtype(held)], length(valid))
    if Raw.ixv_table_has_dictionary(held) != 0
        return looked_up(decoded(part_of(Raw.ixv_table_dictionary, held)), numbers, valid)
    end
    format.unit === nothing && all(valid) && return numbers
    return decoded_numbers(format.type, Val(format.unit), numbers, valid)
end

decoded_numbers(::Type{T}, ::Val{unit}, numbers::Vector, valid::BitVector) where {T,unit} =
    rows_of(k -> restored(T, unit, numbers[k]), T, valid)

function looked_up(dictionary::Vector{T}, positions::Vector, valid::BitVector)::Vector where {T}
    value(k) = dictionary[Int(positions[k]) + 1]
    present = BitVector(valid[k] && value(k) !== missing for k in eachindex(valid))
    return rows_of(value, nonmissingtype(T), present)
end

function decoded_structs(columns::NamedTuple{names}, valid::BitVector)::Vector where {names}
    T = NamedTuple{names,Tuple{map(eltype, values(columns))...}}
    return rows_of(k -> map(column -> column[k], columns), T, valid)
end

function decoded_text(held::Held, ::Type{T}, ::Type{O}, valid::BitVector)::Vector where {T,O}
    offsets = numbers_of(held, O, isempty(valid) ? 0 : length(valid) + 1)
    bytes = Ptr{UInt8}(Raw.ixv_table_buffer(held, 2))
    value(k) = T(unsafe_copy(bytes + offsets[k], offsets[k + 1] - offsets[k]))
    return GC.@preserve held rows_of(value, T, valid)
end

function unsafe_copy(start::Ptr{UInt8}, count::Integer)::Vector{UInt8}
    bytes = Vector{UInt8}(undef, count)
    GC.@preserve bytes unsafe_copyto!(pointer(bytes), start, count)
    return bytes
end
