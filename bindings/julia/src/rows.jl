# Selecting the rows of a table.

const TableLike = Union{Tabular,NamedTuple}

as_tabular(x::Tabular) = x
as_tabular(@nospecialize(columns::NamedTuple)) = Table(columns)

"The table that `select`, the library's filter or take, gives."
function selected_rows(select::F, held::Held, by::Node, flags::UInt32)::Held where {F}
    parts = joined([held.parts, by])
    return new_table((queue, out) -> select(queue, held, by, flags, out), device(parts), parts)
end

"""
    IxView.filter(table, mask)

The rows of a [`Table`](@ref), named tuple of vectors or [`Column`](@ref) where the vector `mask` is
true, as a table or column. It is on a GPU if either argument is. It waits once, for their number.
"""
function filter(@nospecialize(table::TableLike), @nospecialize(mask))
    source, node = as_tabular(table), mask_node(mask)
    rows, size = row_count(source.held), Tuple(sizes_of(node))
    size == (rows,) ||
        throw(DimensionMismatch("a mask of size $size does not match $(counted(rows, "row"))"))
    return typeof(source)(selected_rows(Raw.ixv_table_filter, source.held, node, UInt32(0)))
end

"""
    IxView.take(table, index; mode = :checked)

As [`filter`](@ref), but the rows that a vector of integers selects, counting from 1. It may also be
a [`Column`](@ref) or prepared. `mode` is as for [`ixview`](@ref), and a fault is thrown by this
call. Where the index is `missing` or skipped, the row is `missing` in every column.
"""
function take(
    @nospecialize(table::TableLike),
    @nospecialize(index);
    mode::Union{Symbol,Nothing} = nothing,
)
    source, node = as_tabular(table), index_node(index)
    check_keywords(index, mode, false)
    size = Tuple(sizes_of(node))
    length(size) == 1 || throw(DimensionMismatch("a table's index is a vector, not of size $size"))
    flags = view_flags(something(mode, :checked), false)
    index isa Prepared && (flags = prepared_flags(index, 1, row_count(source.held)))
    return typeof(source)(selected_rows(Raw.ixv_table_take, source.held, node, flags))
end

"""
    IxView.take(A, index; mode = :checked)

`A[:, ..., :, index]` as a [`DeviceArray`](@ref). What is skipped is zero.
"""
function take(A::AbstractArray, index; mode::Union{Symbol,Nothing} = nothing)
    rows = ixview(A, ntuple(_ -> :, max(ndims(A) - 1, 0))..., index; mode)
    return copy_as(DeviceArray, rows)
end

index_node(index::Prepared)::Node = index.node
index_node(index::Column)::Node = index_node(ixview(index))

function index_node(@nospecialize(index))::Node
    T = index isa AbstractArray ? eltype(index) : Any
    T === Missing && return leaf(Array{Union{Missing,Int}}(index))
    T <: Union{Whole,Missing} && is_readable(T) && return leaf(index)
    advice = index isa Mask ? " For a mask, use `IxView.filter`." : ""
    throw(ArgumentError("a table's index is a vector of integers, not a $(typeof(index)).$advice"))
end

"""
    IxView.row(table, position)

One row of a [`Table`](@ref) as a named tuple, or of a [`Column`](@ref) as a value. It takes one
launch and one wait, however many columns there are.
"""
function row(table::Tabular, position::Integer)
    held = table.held
    1 <= position <= row_count(held) || throw(Core.BoundsError(table, position))
    found = new_table(device(held), held.parts) do queue, out
        Raw.ixv_table_read_row(queue, held, position - 1, out)
    end
    return table isa Table ? map(only, decoded_columns(found)) : only(decoded(found))
end

"""
    IxView.concatenate(tables)

Copy the rows of a vector of [`Table`](@ref)s or [`Column`](@ref)s on the host into one, which has
one chunk. They have the same types and names.
"""
concatenate(tables::AbstractVector)::Tabular = in_sequence(Raw.ixv_table_concatenate, tables, false)

"""
    IxView.from_chunks(tables)

As [`concatenate`](@ref), but with no copy: they become the [`chunks`](@ref) of the result.
"""
from_chunks(tables::AbstractVector)::Tabular = in_sequence(Raw.ixv_table_from_chunks, tables, true)

function in_sequence(join::F, tables::AbstractVector, shares::Bool)::Tabular where {F}
    all(table -> table isa Tabular, tables) ||
        throw(ArgumentError("only tables and columns can be joined, not $(summary(tables))"))
    chunks, out = Held[table.held for table in tables], Ref(C_NULL)
    foreach(chunk -> check_borrowed(chunk.parts), chunks)
    pointers = Ptr{Cvoid}[@atomic chunk.pointer for chunk in chunks]
    GC.@preserve chunks check(join(length(pointers), pointers, out))
    return tabular(adopt_table(out, Node[chunk.parts for chunk in chunks if shares]))
end
