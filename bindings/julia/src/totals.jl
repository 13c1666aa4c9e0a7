# `sum!` and its kin, which reduce into an array of the caller's.

"""
Reduce `f` of the elements of `A` by `op` into `R`, along the axes where that has size 1 or which it
lacks. If `fresh`, what `R` held is replaced, and otherwise it is combined with the result.
"""
function reduce_into!(R::AbstractArray, f::F, op::O, A::AbstractArray, fresh::Bool) where {F,O}
    A isa Nullable && return reduce_known_into!(R, f, op, resolved(A), fresh)
    is_storable(eltype(A)) || return reduce_on_host!(R, f, op, A, fresh)
    source = as_view(resolved(A))
    Base.check_reducedims(R, source)
    S = f isa Functor ? eltype(fused(f, source)) : Base.promote_op(f, eltype(A))
    T = eltype(R)
    # Base converts to the destination's type at each step.
    exact = S === T || is_element(T) && is_element(S) && promote_type(T, S) === T
    known = !exact ? nothing : T <: Element ? built_in(op, T) : leaf_operators(op, T)
    values = known === nothing || isempty(source) ? nothing : fused(f, source)
    values === nothing && return reduce_on_host!(R, f, op, source, fresh)
    dims = Int[axis for axis in 1:ndims(source) if size(R, axis) == 1]
    node = T <: Element ? reduced(known, operand(known, values.node, T), T, dims, nothing) :
           reduced_records(known, values.node, dims)
    totals = View{T,ndims(source),Array}(node, :checked)
    fresh && return copyto!(R, totals)
    combine = T <: Element ? known : op
    return copyto!(R, combine.(reshape(as_view(R), size(totals)), totals))
end

function reduce_on_host!(R::AbstractArray, f::F, op::O, A::AbstractArray, fresh::Bool) where {F,O}
    elements = on_host(A)
    return through_host!(R) do host
        fresh && Base.initarray!(host, f, op, true, elements)
        Base.mapreducedim!(f, op, host, elements)
    end
end

Base.mapreducedim!(f, op, R::AbstractArray, A::IxArray) = reduce_into!(R, f, op, A, false)
Base.mapreducedim!(f, op, R::IxArray, A::Array) = reduce_into!(R, f, op, A, false)

for (D, S) in ((:IxArray, :AbstractArray), (:AbstractArray, :IxArray), (:IxArray, :IxArray))
    for (name, op) in (
        :sum! => Base.add_sum,
        :prod! => Base.mul_prod,
        :minimum! => min,
        :maximum! => max,
        :any! => |,
        :all! => &,
    )
        @eval Base.$name(f::Function, R::$D, A::$S; init::Bool = true) =
            reduce_into!(R, f, $op, A, init)
    end
    @eval function Base.count!(f, R::$D, A::$S; init::Bool = true)
        test = Base.promote_op(f, eltype(A)) === Bool ? f : x -> f(x)::Bool
        return reduce_into!(R, test, Base.add_sum, A, init)
    end
end
