# What the brackets, assignments and calls in a `@fused` block do as it is recorded.

"A plain array as a view, so that what reads it is refused, and what writes it is recorded."
viewed(x) = x
viewed(parts::Union{Tuple,NamedTuple}) = map(viewed, parts)
viewed(A::AbstractArray) = A isa IxArray || isbits(A) || !is_viewable(A) ? A : as_view(A)

"`A[i]` or `ref[]`. It has no value yet, so it is only for statements, which read it at each run."
struct Unread{A}
    place::A # a Ref, or a view with no axes
end

Broadcast.broadcastable(x::Unread) = x.place

"One value, which is known only at each run."
const Later = Union{Unread,AbstractArray{<:Any,0}}

"A `Ref` as a function that the block calls gets it, so that it cannot read it at once."
struct BlockRef{T} <: Ref{T}
    ref::Base.RefValue{T}
end

Base.getindex(x::BlockRef) = Unread(x.ref)
Broadcast.broadcastable(x::BlockRef) = x.ref

viewed(ref::Base.RefValue) = BlockRef(ref)
viewed(x::Unread) = bound(x)

"What a variable gets. As outside a block, an element keeps the value that it has at that point."
bound(x) = x
bound(x::Unread) = recorded_copy(lazy.(identity.(x)))

function Base.getindex(x::BlockIndexer, I...)
    A = x.parent isa Unread ? refuse_unread("index") : x.parent
    A isa Union{Base.RefValue,BlockRef} && isempty(I) && return Unread(Broadcast.broadcastable(A))
    J = map(index -> index isa Union{Deferred,Unread} ? lazily(index) : index, I)
    (is_viewable(A) && !(isbits(A) && isbits(J))) || return x.otherwise(A, J...)
    v = ixview(A, J...)
    return ndims(v) == 0 ? Unread(v) : v
end

lazily(x) = x
lazily(x::Deferred) = lazy.(x.expression)
lazily(x::Unread) = lazy.(identity.(x))

Base.getproperty(x::Unread, name::Symbol) =
    name === :place ? getfield(x, name) : refuse_unread("take a field of")

refuse_unread(action::String) = throw(
    ArgumentError(
        "a `@fused` block cannot $action an element or a `Ref`'s value, which is known only at " *
        "each run. Use it in dotted expressions and arithmetic, or read it before the block.",
    ),
)

recorded_destination(x::Unread) = recorded_destination(x.place)

function recorded_destination(A)::IxArray
    is_writable = A isa IxArray || is_viewable(A) && writable_node(A) !== nothing
    is_writable || throw(ArgumentError("a `@fused` block cannot write to a $(typeof(A))"))
    return viewed(A)
end

"`place = value`, or with an operator `place += value` and its like."
function assign!(place, operator, value, label::String)
    destination = recorded_destination(place)
    if ndims(destination) > 0
        operator === nothing || throw(ArgumentError("in a `@fused` block, write `.$operator=`"))
        return setindex!(destination, value, axes(destination)...)
    end
    source = value isa Later ? value : Ref(value)
    update = operator === nothing ? Broadcast.broadcasted(identity, source) :
             Broadcast.broadcasted(operator, destination, source)
    store_broadcast!(destination, update, label)
    return value
end

"A dotted expression that may change is a statement, even if no array in it is ours."
function ours end

Broadcast.broadcasted(::typeof(ours), x) = x
Broadcast.broadcasted(::typeof(ours), bc::Broadcasted) =
    may_change(bc) ? recorded_copy(lazy_view(bc)) : bc

"An own function may read something, so it counts too, unless all it gets is static arrays."
function may_change(bc::Broadcasted)::Bool
    has(test) = fold(test, (_, each...) -> any(each), bc)
    has(x -> x isa AbstractArray && !isbits(x) || is_variable(x)) && return true
    calls_own = fold(Returns(false), (f, each...) -> any(each) || !call_fuses(f), bc)
    return calls_own && has(x -> x isa AbstractRange)
end

"A new plain array, which each run of the block fills. It is zero where elements are skipped."
function recorded_copy(A::IxArray)
    result = similar(A, nonmissingtype(eltype(A)))
    task_local_storage(() -> clear!(describe(result)), :ixview_recording, nothing)
    return copyto!(result, A)
end

"A call of `f` that is written in a block."
struct BlockCall{F}
    f::F
    label::String
end

function ((; f, label)::BlockCall)(arguments...; keywords...)
    if is_arithmetic(f) && any(x -> x isa Later, arguments)
        return ours.(f.(map(x -> x isa Deferred ? x.expression : x, arguments)...))
    elseif f === fill! && arguments[end] isa Later
        return Labelled(recorded_destination(arguments[1]), label) .= arguments[end]
    end
    any(x -> x isa Unread, arguments) && refuse_unread("pass to `$(function_name(f))`")
    if is_block_reduction(f, arguments)
        return recorded_reduction(label, f, map(reduced_operand, arguments)...; keywords...)
    end
    operands = map(x -> viewed(x isa Deferred ? ours.(x.expression) : x), arguments)
    result = try
        f(operands...; viewed(values(keywords))...)
    catch failure
        failure === READ_IN_BLOCK || rethrow()
        throw(ArgumentError("`$(function_name(f))` at $label reads an array. $(failure.msg)"))
    end
    is_filled = among(f, Any[zeros, ones, fill, zero]) && result isa Array && !isempty(result)
    is_filled && is_viewable(result) && fill!(viewed(result), first(result))
    return result
end
