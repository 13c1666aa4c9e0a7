# The type of a result, from the types of its arguments alone, so that the compiler knows it too.

"The array type that a result computed from `x` has: `Array`, `DeviceArray` or a foreign one."
home(::Any) = Array
home(A::AbstractArray) = typeof(parent(A)) === typeof(A) ? Array : home(parent(A))
home(x::Base.RefValue{<:AbstractArray}) = home(x[])
home(::DeviceArray) = DeviceArray
home(::View{T,N,H}) where {T,N,H} = H

"A foreign array type wins over `DeviceArray`, and that over `Array`."
common_home() = Array
@inline function common_home(::Type{H}, rest...) where {H}
    other = common_home(rest...)
    return H === Array || H === DeviceArray && other !== Array ? other : H
end

function unrolled(path::Union{Symbol,Expr}, @nospecialize(T::Type))::Expr
    T <: Broadcasted || return :(leaf($path))
    types = fieldtypes(fieldtype(T, :args))
    return :(call($path.f, $((unrolled(:($path.args[$k]), types[k]) for k in eachindex(types))...)))
end

"""
Reduce a dotted expression: `leaf(x)` at each leaf and `call(f, results...)` at each call. It is
unrolled, because inference gives up on recursion through nested broadcasts.
"""
@generated fold(leaf, call, bc::Broadcasted) = :(@inline; $(unrolled(:bc, bc)))

home(bc::Broadcasted) = fold(home, call_home, bc)
call_home(_, homes::Vararg{Any,M}) where {M} = common_home(homes...)

"The number of axes, or -1 with no array at all."
result_rank(bc::Broadcasted)::Int = fold(leaf_rank, call_rank, bc)
leaf_rank(x)::Int = x isa AbstractArray ? ndims(x) : x isa Tuple ? 1 : -1
call_rank(_, ranks::Vararg{Int,M}) where {M} = max(-1, -1, ranks...)

"The element type that Base infers. It may be abstract, and is `Union{}` if a call must throw."
result_eltype(bc::Broadcasted) = Base.promote_op(some_element, typeof(bc))

# These are only inferred, never run.
some_element(bc::Broadcasted) = fold(leaf_element, call_element, bc)
leaf_element(x) = x
leaf_element(x::Ref) = x[]
leaf_element(x::Tuple) = first(x)
leaf_element(x::Tuple{Vararg{Number}}) = first(promote(x...))
leaf_element(::AbstractArray{T}) where {T} = Ref{T}()[]
call_element(f::F, elements::Vararg{Any,M}) where {F,M} = f(elements...)
call_element(::typeof(ifelse), _, a, b) = first(promote(a, b))

"The element type that `bc` is converted to, if that is storable. Else its node decides."
wanted_eltype(bc::Broadcasted) = may_be_missing(bc) ? Any : result_eltype(bc)

"The value of `bc` as a view of `node`, which is made by code that knows no types."
@inline function typed_view(node::Node, bc::Broadcasted)
    T, N, H = wanted_eltype(bc), max(result_rank(bc), 0), home(bc)
    return View{is_storable(T) ? T : element_type(node),N,H}(node, :checked)
end
