# One result for each group of an array's columns, where an index gives the group of each.

"An index that has been matched with a source, and the size of a result."
struct Groups
    index::Node
    flags::UInt32
    sizes::Vector{Int}
end

@noinline function Groups(
    source::Node,
    @nospecialize(index),
    count::Union{Integer,Nothing},
    mode::Union{Symbol,Nothing},
)
    check_keywords(index, mode, false)
    if index isa Prepared
        count = Int(something(count, extent(index)))
        node, flags = index.node, prepared_flags(index, rank(source), count) | Raw.IXV_ONE_BASED
    elseif index isa AbstractArray{<:Union{Missing,Whole}}
        count === nothing && throw(ArgumentError("an index that is not prepared needs an `extent`"))
        count < 0 && throw(ArgumentError("there cannot be $count groups"))
        node, flags = leaf(index), view_flags(something(mode, :checked), false)
    else
        throw(ArgumentError("groups are given by integers, not by a $(typeof(index))"))
    end
    sizes, given = sizes_of(source), sizes_of(node)
    if isempty(sizes) || given != sizes[end:end]
        both = "an index of size $(Tuple(given)) and values of size $(Tuple(sizes))"
        throw(DimensionMismatch("the index must be a vector as long as the last axis: got $both"))
    end
    return Groups(node, flags, [sizes[1:(end - 1)]; count])
end

@noinline function reduced_groups(
    @nospecialize(op),
    source::Node,
    R::DataType,
    (; index, flags, sizes)::Groups,
    order::UInt32,
)::Node
    code, place = arithmetic_code(op, source.type), device(joined([source, index]))
    result = uninitialised(R, sizes, place)
    destination = indexed(result, length(sizes), [index], flags)
    how, values = order | Raw.IXV_OVERWRITE | Raw.IXV_NEVER_DROP, cast(source, R)
    enqueue(queue -> write!(queue, destination, code, values, how), place, "", destination, values)
    poll(place)
    return result
end

"Whether this is Statistics' `mean`, which that package's extension says."
is_mean(_)::Bool = false

function mean_operators(T::DataType)::Vector{Any}
    operators = required_operators(+, T)
    all(==(+), operators) && all(leaf -> leaf.type <: Inexact, layout(T).leaves) && return operators
    throw(ArgumentError("a mean of $T needs each number in it to be a float, which `+` adds"))
end

function group_means(::typeof(+), source::Node, R::DataType, groups::Groups, order::UInt32)::Node
    sums = reduced_groups(+, source, promote_type(R, Float32), groups, order)
    # Only memory is sure to skip no element, so that a row can be counted as one.
    if kind(source) == Raw.IXV_KIND_MEMORY
        rows = [ones(Int, rank(source) - 1); last(groups.sizes)]
        unit = copy_to_device(scalar(1), device(sums)) # so that it is counted on that device
        counts = reduced_groups(+, unit, Int, Groups(groups.index, groups.flags, rows), order)
    else
        present = choose(cast(source, Bool), scalar(1), scalar(1))
        counts = reduced_groups(+, present, Int, groups, order)
    end
    return copy_to_device(cast(apply(/, Any[sums, apply(max, Any[counts, 1])]), R), device(sums))
end

"""
    IxView.reduce_groups(op, A, index, extent; mode = :checked, ordered, reproducible)

Combine the elements of `A` that have the same `index`, a vector of integers in `1:extent` that is
as long as the last axis of `A`. That axis has the size `extent` in the result, a
[`DeviceArray`](@ref). A prepared index needs no `extent`. It does not wait.

`op` is `+`, `*`, `min` or `max`, or for `Bool`s `|` or `&`, and the element type is that of
[`reduce`](@ref). It may also be Statistics' `mean`, which gives floats. A group with no elements
gives 0, or 1 for `*` and `&`. The keywords are those of [`ixview`](@ref).

    IxView.reduce_groups(+, IxView.lazy.(weights' .* ixview(x, :, sources)), targets, size(x, 2))
"""
function reduce_groups(
    op::F,
    A::AbstractArray{E,N},
    index,
    extent::Union{Integer,Nothing} = nothing;
    mode::Union{Symbol,Nothing} = nothing,
    ordered::Bool = false,
    reproducible::Bool = false,
) where {F,E,N}
    T = nonmissingtype(E)
    R, source = total_type(built_in(op, T), T), describe_or_collect(A)
    groups, order = Groups(source, index, extent, mode), order_flags(ordered, reproducible)
    if !(T <: Element)
        combine, operators = is_mean(op) ? (group_means, mean_operators(T)) :
                             (reduced_groups, required_operators(op, T))
        return DeviceArray{T,N}(grouped_records(combine, operators, source, groups, order))
    end
    combine, by, S = is_mean(op) ? (group_means, +, float(T)) : (reduced_groups, op, R)
    node = Missing <: E ? known_groups(combine, by, source, S, groups, order) :
           combine(by, source, S, groups, order)
    return result_array(optional_as(E, is_mean(op) ? float(T) : R), Val(N), node)
end

"""
    IxView.findmax_groups(A, index, extent; mode = :checked) -> (values, positions)

As [`reduce_groups`](@ref) by `max`, and also gives where along the last axis of `A` each value
lies. Ties and NaN are as for [`findmax`](@ref). A group with no elements has the value 0, and the
position after the last.
"""
findmax_groups(A::AbstractArray, index, extent = nothing; mode = nothing) =
    group_extremes(max, A, index, extent, mode)

"""
    IxView.findmin_groups(A, index, extent; mode = :checked) -> (values, positions)

As [`findmax_groups`](@ref), for the least elements.
"""
findmin_groups(A::AbstractArray, index, extent = nothing; mode = nothing) =
    group_extremes(min, A, index, extent, mode)

function group_extremes(op, A::AbstractArray{T,N}, index, extent, mode) where {T,N}
    source = describe_or_collect(A)
    groups = Groups(source, index, extent, mode)
    values, positions = extremes_of_groups(REDUCTIONS[op], source, groups)
    return result_array(T, Val(N), values), result_array(optional_as(T, Int), Val(N), positions)
end

@noinline function extremes_of_groups(code::Int32, source::Node, (; index, flags, sizes)::Groups)
    return new_arrays(2, source, index) do queue, values, positions
        Raw.ixv_argreduce_groups(queue, source, index, sizes[end], code, flags, values, positions)
    end
end
