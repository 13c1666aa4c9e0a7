# Keeping the rows of an array that a mask selects.

"The size of a row: the source's axes before those of the mask."
function row_sizes(source::Node, mask::Node)::Vector{Int}
    sizes, wanted = sizes_of(source), sizes_of(mask)
    before = length(sizes) - length(wanted)
    !isempty(wanted) && before >= 0 && sizes[(before + 1):end] == wanted && return sizes[1:before]
    given = "a mask of size $(Tuple(wanted))"
    throw(DimensionMismatch("$given does not match the last axes of size $(Tuple(sizes))"))
end

@noinline function filtered(source::Node, mask::Node, place::Union{Device,Nothing})::Node
    row_sizes(source, mask)
    parts = joined([source, mask])
    target = something(place, device(parts))
    kept = allocate(target) do out
        call(queue) = Raw.ixv_filter(queue, Words(source), mask, 0, out)
        enqueue(call, target, "", parts)
    end
    return as_records!(kept, source.type)
end

"The linear positions where a mask is true. It waits for them."
@noinline function kept_positions(mask::Node, place::Union{Device,Nothing})::Node
    target = something(place, device(mask))
    return allocate(target) do out
        call(queue) = Raw.ixv_nonzero(queue, mask, 1, Raw.IXV_ONE_BASED, out)
        enqueue(call, target, "", mask)
    end
end

@noinline function compacted(destination::Node, source::Node, mask::Node)::Node
    row, room = row_sizes(source, mask), sizes_of(destination)
    if isempty(room) || room[1:(end - 1)] != row
        given = "a destination of size $(Tuple(room))"
        throw(DimensionMismatch("$given cannot hold rows of size $(Tuple(row))"))
    end
    target, values = device(destination), converted(source, destination.type)
    parts = joined([values, mask])
    return allocate(target) do out
        call(queue) = Raw.ixv_compact(queue, Words(destination), Words(values), mask, 0, out)
        enqueue(call, target, "", destination, parts)
    end
end

mask_rank(mask) = mask isa AbstractArray ? ndims(mask) : 1

"""
    IxView.filter(A, mask; device)

`A[mask]` as a [`DeviceArray`](@ref). A mask of fewer axes selects along the last ones, as in
`A[:, mask]`. It waits to learn the size, and runs where its arrays are unless `device` names a GPU.

A mask is any array of `Bool`, a [`lazy`](@ref) expression, [`bits`](@ref) or a [`Column`](@ref).
Where it is `missing` or skipped, the row is dropped.
"""
function filter(A::AbstractArray{T,N}, mask; device::Union{Device,Nothing} = nothing) where {T,N}
    node = filtered(leaf(A), mask_node(mask), device)
    return result_array(T, Val(N - mask_rank(mask) + 1), node)
end

"""
    IxView.compact!(destination, A, mask) -> count

Write what [`filter`](@ref) would give to the start of `destination`, which may be `A` itself, and
leave the rest as it is. It does not wait: `count` is a [`DeviceArray`](@ref) with no axes, and
`count[]` reads it. Rows that do not fit are a [`CapacityError`](@ref).
"""
compact!(destination::AbstractArray, A::AbstractArray, mask) =
    DeviceArray{Int,0}(compacted(describe(destination), leaf(A), mask_node(mask)))

"""
    IxView.findall(mask; device)

As [`filter`](@ref), but gives the linear positions where `mask` is true, counted from 1.
"""
findall(mask; device::Union{Device,Nothing} = nothing) =
    DeviceArray{Int,1}(kept_positions(flattened(mask_node(mask)), device))

"""
    IxView.findall!(destination, mask) -> count

As [`compact!`](@ref), but writes the linear positions where `mask` is true, counted from 1.
"""
function findall!(destination::AbstractVector, mask)
    node = flattened(mask_node(mask))
    return DeviceArray{Int,0}(compacted(describe(destination), counter(1, extent(node, 1)), node))
end
