# An array's distinct elements: ours, which are sorted, and Base's, in the order that they appear.

"The first `count` results of the library's `unique`."
@noinline function distinct(source::Node, count::Int)::Vector{Node}
    return new_arrays(count, source) do queue, outs...
        Raw.ixv_unique(queue, source, Raw.IXV_ONE_BASED, outs..., fill(C_NULL, 4 - count)...)
    end
end

"""
    IxView.unique(A) -> (; values, first, inverse, counts)

The distinct `values` of any array, view or [`lazy`](@ref) expression, in the order of
[`sort`](@ref), as a [`DeviceArray`](@ref). `first` has the linear position where each first occurs,
and `counts` how often it does. `inverse` has the size of `A`, and `values[inverse]` is `A`.

All NaNs are one value and, unlike in Base, so are -0.0 and 0.0. A skipped element is left out, and
has 0 in `inverse`. It waits for the number of values.
"""
function unique(A::AbstractArray{T,N}) where {T,N}
    values, first, inverse, counts = distinct(describe_or_collect(A), 4)
    return (
        values = result_array(T, Val(1), values),
        first = DeviceArray{Int,1}(first),
        inverse = result_array(optional_as(T, Int), Val(N), inverse),
        counts = DeviceArray{Int,1}(counts),
    )
end

"The elements of a vector that no earlier one `isequal` to."
@noinline function first_appearances(source::Node)::Node
    values, firsts = distinct(source, 2)
    source.type <: Float || return last(sorted_pairs(firsts, values, nothing, false))
    extent(values, 1) == 0 && return values
    none = derive(Raw.ixv_broadcast, scalar(false), 1, sizes_of(source))
    keep = copy_to_device(none, device(source))
    # The library finds only the first of the two zeros. Where there is none of a sign, this finds
    # the very first element, which is kept anyway.
    zeros = (extreme_places(max, is_zero(source, negative), :) for negative in (false, true))
    for positions in (firsts, zeros...)
        run!(at_positions(keep, 1, positions), nothing, true, "")
    end
    return filtered(source, keep, nothing)
end

function Base.unique(A::IxArray{T}; dims::Union{Colon,Integer} = :) where {T}
    (T <: Ordered && dims isa Colon) ||
        return sent_back(Base.unique(Array(A); dims), A)
    return result_of(A, T, Val(1), first_appearances(flattened(A.node)))
end
