# Searching a sorted vector for many values at once: in the library's order, and by `isless`.

const Search = Union{typeof(Base.searchsortedfirst),typeof(Base.searchsortedlast)}

"What `search` gives for each of `values`, in the library's order."
@noinline function searched(@nospecialize(search::Search), keys::Node, values::Node)::Node
    # The last key that is at most a value has the number of such keys as its position.
    flags = search === Base.searchsortedfirst ? Raw.IXV_ONE_BASED : Raw.IXV_RIGHT
    return new_array(keys, values) do queue, out
        Raw.ixv_searchsorted(queue, keys, values, flags, out)
    end
end

"""
    IxView.searchsortedfirst(sorted, values)

For each of `values`, the position of the first element of the vector `sorted` that is not below it,
or else the position after the last. Both are any array, view or [`lazy`](@ref) expression. It does
not wait, and gives a [`DeviceArray`](@ref) of the size of `values`.

The order is that of [`sort`](@ref), so unlike in Base, -0.0 equals 0.0.
"""
searchsortedfirst(sorted::AbstractVector, values::AbstractArray) =
    searched_array(Base.searchsortedfirst, sorted, values)

"""
    IxView.searchsortedlast(sorted, values)

As [`searchsortedfirst`](@ref), but gives the last element that is not above each value, or else 0.
"""
searchsortedlast(sorted::AbstractVector, values::AbstractArray) =
    searched_array(Base.searchsortedlast, sorted, values)

searched_array(search::Search, sorted::AbstractVector, values::AbstractArray{T,N}) where {T,N} =
    result_array(optional_as(T, Int), Val(N), searched(search, leaf(sorted), leaf(values)))

"Where `x` is -0.0, or else where it is a zero that is not. An integer's zero is not."
function is_zero(x::Node, negative::Bool)::Node
    x.type <: Float && return is_same(x, x.type(negative ? -0.0 : 0.0))
    return apply(&, Any[apply(iszero, Any[x]), !negative])
end

"The rule for `search.(Ref(sorted), values)`. It searches at once, in a kernel of its own."
function search_rule(@nospecialize(search), arguments::Vector{Any})
    length(arguments) == 2 || return nothing
    sorted, values = arguments
    (sorted isa AbstractVector{<:Ordered} && values isa Node) || return nothing
    values.type <: Ordered || return nothing
    keys, from_left = leaf(sorted)::Node, search === Base.searchsortedfirst
    places = searched(search, keys, values)
    # Either way the values are an operand of the result, so that a statement skips what they do.
    (keys.type <: Float || values.type <: Float) || return choose(values, places, places)
    # The library takes the two zeros for equal, so it goes past those of the other sign too.
    passed = reduced(+, is_zero(keys, from_left), Int, :, nothing)
    shift = apply(ifelse, Any[is_zero(values, !from_left), passed, 0])
    return apply(from_left ? (+) : (-), Any[places, shift])
end

RULES[Base.searchsortedfirst] = RULES[Base.searchsortedlast] = search_rule

const Searched = Base.RefValue{<:IxArray}

# A `Ref` has no style, so Base would otherwise search for each of a plain array's values in turn.
Broadcast.broadcasted(search::Search, sorted::Searched, values::AbstractArray{<:Element}) =
    Broadcasted{Style}(search, (sorted, values))
Broadcast.broadcasted(search::Search, sorted::Searched, values::Broadcasted{<:DefaultArrayStyle}) =
    Broadcast.broadcasted(search, sorted, Broadcast.materialize(values))

has_search(_)::Bool = false
has_search(bc::Broadcasted)::Bool = fold(has_search, call_searches, bc)
call_searches(f, arguments::Bool...)::Bool = f isa Search || any(arguments)

refuse_lazy_search() = throw(
    ArgumentError(
        "a search runs at once, so it cannot be `lazy`: it would miss later changes to its " *
        "arrays. Search first, and use the result.",
    ),
)

# Base's bisection waits for each element that it reads. It is still the quicker one for a view,
# which the library would evaluate whole, and for a zero, whose sign takes a pass over the keys.
for search in (:searchsortedfirst, :searchsortedlast)
    @eval function Base.$search(
        sorted::DeviceArray{T,1},
        x::T,
        order::Base.Order.ForwardOrdering,
    ) where {T<:Ordered}
        x isa Float && iszero(x) && return Base.$search(sorted, x, 1, length(sorted), order)
        return View{Int,0,Array}(searched(Base.$search, sorted.node, scalar(x)), :checked)[]
    end
end
