# The commonest statements, `v .= x` and `v .+= x`, recognised by type. They give what `store!`
# would, but build no tree and allocate nothing, so a small one costs little more than in C.

"The operation of `v .= f.(v, x)` for elements `T`, if it needs no cast or test. Else nothing."
direct_op(_, ::Type) = nothing
direct_op(::typeof(+), ::Type{<:Union{Whole,Inexact}}) = Raw.IXV_ADD
direct_op(::typeof(-), ::Type{<:Union{Whole,Inexact}}) = Raw.IXV_SUBTRACT
direct_op(::typeof(*), ::Type{<:Union{Whole,Inexact}}) = Raw.IXV_MULTIPLY
direct_op(::typeof(/), ::Type{<:Inexact}) = Raw.IXV_DIVIDE
direct_op(::typeof(min), ::Type{<:Union{Whole,Float}}) = Raw.IXV_MINIMUM
direct_op(::typeof(max), ::Type{<:Union{Whole,Float}}) = Raw.IXV_MAXIMUM

"`x` as the operand of such an update of `v`, or nothing if Base does more than promote it."
direct_operand(::IxArray, _) = nothing
direct_operand(::IxArray{T}, x::IxArray{T}) where {T} = x.node

# Without repeats, a result of a wider type is tested before it is stored.
function direct_operand(v::IxArray{T}, x::Whole) where {T<:Whole}
    unchecked = promote_type(T, typeof(x)) === T || v.node.repeats
    return unchecked && typemin(T) <= x <= typemax(T) ? x % T : nothing
end

function direct_operand(::IxArray{T}, x::Union{Whole,Inexact}) where {T<:Inexact}
    R = promote_type(T, typeof(x))
    return T <: Real && R <: Complex ? nothing : convert(R, x)
end

"Run `destination .= f.(arguments...)` if it is one of these statements, and say whether it was."
store_directly!(_, _, ::Tuple, ::String)::Bool = false

function store_directly!(
    destination::IxArray{T},
    ::typeof(identity),
    (x,)::Tuple{Union{Element,IxArray{T}}},
    label::String,
)::Bool where {T<:Element}
    run!(destination.node, nothing, x isa Number ? convert(T, x) : x.node, label)
    return true
end

function store_directly!(
    destination::IxArray{T},
    f::F,
    (v, x)::Tuple{Union{View{T},DeviceArray{T}},Any},
    label::String,
)::Bool where {T,F}
    op = direct_op(f, T)
    (op === nothing || v !== destination) && return false
    node, source = destination.node, direct_operand(destination, x)
    source === nothing && return false
    source isa Node && mentions(source, node) && return false
    run!(node, op, source, label)
    return true
end

"A scalar needs no `Node`, and no finalizer."
function run!(destination::Node, op::Union{Int32,Nothing}, x::T, label::String) where {T<:Element}
    recording() === nothing || return run!(destination, op, scalar(x), label)
    target, flags = device(destination), write_flags(destination)
    enqueue(target, label, destination) do queue
        recipe = destination.recipe
        GC.@preserve destination queue begin
            (recipe isa Recipe && !recipe.used) ||
                return write!(queue, destination, op, queue_scalar(queue, x), flags)
            # The first use keeps no description, since there may be no second.
            recipe.used = true
            if op === Raw.IXV_ADD && suits_one_call(recipe, T, target)
                return add_in_one_call(queue, recipe, x, flags)
            end
            source = queue_scalar(queue, x)
            to = reference(recipe)
            error = write!(queue, to, op, source, flags)
            Raw.ixv_release(to)
            return error
        end
    end
    return poll(target)
end

run!(destination::Node, op::Union{Int32,Nothing}, @nospecialize(x), label::String) =
    run!(destination, op, constant(x), label)

# The library must see a DeviceArray's own description, to know when it may reclaim the memory.
function suits_one_call((; parent, index)::Recipe, ::Type{T}, target::Device)::Bool where {T}
    borrowed = parent.node === nothing && index.node === nothing
    return borrowed && parent.code == static_dtype(T) && parent.device == target
end

function add_in_one_call(queue::Queue, recipe::Recipe, x::Element, flags::UInt32)::Ptr{Cvoid}
    (; parent, index) = recipe
    flags |= recipe.flags
    index.device == parent.device || (flags |= Raw.IXV_HOST_INDEX)
    return @inline Raw.ixv_add_scalar_at(
        queue,
        parent.code,
        parent.address,
        parent.length,
        index.code,
        index.address,
        index.length,
        Ref(x),
        flags,
    )
end

"The library's copy of `x`. The queue owns it, and keeps it until it meets another value."
function queue_scalar(queue::Queue, x::T)::Ptr{Cvoid} where {T<:Element}
    queue.value isa T && queue.value === x && return queue.scalar
    out = Ref(C_NULL)
    check(@inline Raw.ixv_scalar(static_dtype(T), Ref(x), out))
    Raw.ixv_release(queue.scalar)
    queue.value, queue.scalar = x, out[]
    return out[]
end
