# Nulls, which Julia calls `missing`.
#
# A node's `type` is that of its numbers, and the library knows whether it is nullable. An array of
# ours says so by `Missing` in its element type. It is then a view, since it is not plain memory.

"Whether `T` is one of the library's numbers or `missing`."
is_optional(::Type{T}) where {T} = T isa Union && Missing <: T && is_element(nonmissingtype(T))

"Whether the library can read an array with this element type."
is_readable(::Type{T}) where {T} = is_storable(T) || is_optional(T)

"`R`, with `Missing` if `T` has it."
optional_as(::Type{T}, ::Type{R}) where {T,R} = Missing <: T ? Union{Missing,R} : R

is_nullable(@nospecialize(x))::Bool = x isa Node && Raw.ixv_array_is_nullable(Words(x)) != 0

"""
The element type of a view of `node`. A unit gives it `Missing` too: such a view takes the types of
its results from the library, where Base's promotion of the integers would drop the unit.
"""
element_type(node::Node)::Type =
    is_nullable(node) || has_unit(node) ? Union{Missing,node.type} : node.type

"New memory with elements `T`, as a `DeviceArray` unless it is more than plain numbers."
function result_array(::Type{T}, ::Val{N}, node::Node) where {T,N}
    is_plain = !(Missing <: T) || element_type(node) === node.type
    return is_plain ? DeviceArray{nonmissingtype(T),N}(node) : View{T,N,DeviceArray}(node, :checked)
end

"Call one of the library's functions that make an expression of two arrays."
function combined(make::F, a::Node, b::Node)::Node where {F}
    out, parts = Ref(C_NULL), [a, b]
    check(make(a, b, out), parts)
    return adopt(out, parts)
end

function is_null(node::Node)::Node
    out = Ref(C_NULL)
    check(Raw.ixv_is_null(node, out))
    return adopt(out, (node,))
end

is_known(node::Node)::Node = unary(Raw.IXV_NOT, is_null(node))
null_unless(validity::Node, values::Node)::Node = combined(Raw.ixv_nullable, values, validity)
fill_null(node::Node, value::Node = scalar(zero(node.type)))::Node =
    combined(Raw.ixv_fill_null, node, value)

"The elements of `node` in new plain memory. A null is a fault."
plain_copy(node::Node, target::Device)::Node =
    filled!(uninitialised(node.type, sizes_of(node), target), node)

"Fill `A` from a nullable node, where `read!(array, node)` reads one that is not."
function with_missing!(read!::F, A::Array, node::Node) where {F}
    values = read!(zeros(node.type, size(A)), fill_null(node))
    nulls = read!(fill(false, size(A)), is_null(node))
    return A .= ifelse.(nulls, missing, values)
end

download!(A::Array{>:Missing}, node::Node) = with_missing!(download!, A, node)

function collected(A::Array{T})::Node where {T>:Missing}
    S = is_optional(T) ? nonmissingtype(T) : layout(T) # it throws
    return null_unless(collected(Bool[x !== missing for x in A]), collected(stored_numbers(S, A)))
end

Base.skipmissing(A::Nullable) = skipmissing(Array(A))
Base.copymutable(A::Nullable) = Array(A)

"Whether a dotted expression has an operand whose nulls or unit decide the type of its result."
may_be_missing(_)::Bool = false
may_be_missing(x::Union{AbstractArray,Tuple})::Bool = is_optional(eltype(x))
may_be_missing(::Base.RefValue{Missing})::Bool = true
may_be_missing(bc::Broadcasted)::Bool = fold(may_be_missing, (_, each...) -> any(each), bc)

"As `by_rule`, for arguments that may also be `missing`, or have nulls or a unit."
function by_any_rule(@nospecialize(f), arguments::Vector{Any})
    if any(ismissing, arguments) && (is_arithmetic(f) || f === coalesce)
        arguments = with_typed_nulls(f, arguments)
    end
    any(x -> is_nullable(x) || has_unit(x), arguments) || return by_rule(f, arguments)
    f === ismissing && length(arguments) == 1 && return is_null(arguments[1])
    is_membership(f, arguments) && return membership(f, arguments)
    any(has_unit, arguments) && return time_rule(f, arguments)
    (f === coalesce && all(is_operand, arguments)) || return by_rule(f, arguments)
    R = promote_type(map(type_of, arguments)...)
    return R <: Element ? foldl(fill_null, Node[converted(x, R) for x in arguments]) : nothing
end

"The arguments, with each `missing` as a null of the type of the operand beside it."
function with_typed_nulls(@nospecialize(f), arguments::Vector{Any})::Vector{Any}
    beside = findlast(x -> type_of(x) <: Element, arguments)
    beside === nothing && return arguments
    type_at(k) = f === ifelse && k == 1 ? Bool : type_of(arguments[beside])
    null(k) = null_unless(scalar(false), scalar(zero(type_at(k))))
    return Any[x === missing ? null(k) : x for (k, x) in enumerate(arguments)]
end

"The type of an argument's elements as a Julia function sees them."
argument_type(@nospecialize(x))::Type =
    x isa Unstorable ? eltype(x.array) : x isa Node ? element_type(x) : type_of(x)

"Whether `f` has no value but `missing` wherever an argument is null, so that a kernel can say so."
function passes_nulls_on(@nospecialize(f), arguments::Vector{Any})::Bool
    return all(eachindex(arguments)) do k
        is_nullable(arguments[k]) || return true
        types = setindex!(Any[argument_type(x) for x in arguments], Missing, k)
        return invokelatest(Base.promote_op, f, types...) <: Missing
    end
end
