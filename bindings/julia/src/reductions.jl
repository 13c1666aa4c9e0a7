# Reductions: ours, which stay on the device, and Base's.

"The element types that the library can order."
const Ordered = Union{Bool,Whole,Float}

"The function that the library reduces by in place of `op`, for elements `T`, or nothing."
built_in(_, ::Type) = nothing
built_in(::Union{typeof(+),typeof(Base.add_sum)}, ::Type) = +
built_in(::Union{typeof(*),typeof(Base.mul_prod)}, T::Type) = T === Bool ? (&) : (*)
built_in(op::Union{typeof(min),typeof(max)}, ::Type{<:Real}) = op
built_in(op::Union{typeof(|),typeof(&)}, ::Type{Bool}) = op

const REDUCTIONS = IdDict{Any,Int32}(
    (+) => Raw.IXV_ADD,
    (*) => Raw.IXV_MULTIPLY,
    min => Raw.IXV_MINIMUM,
    max => Raw.IXV_MAXIMUM,
    (|) => Raw.IXV_LOGICAL_OR,
    (&) => Raw.IXV_LOGICAL_AND,
)

"The same reduction as one of the four that a scan or a group can have, or else an error."
function arithmetic_code(@nospecialize(op), T::DataType)::Int32
    known = built_in(op, T)
    if known === nothing
        known_ones = "`+`, `*`, `min` and `max`, and for `Bool`s `|` and `&`"
        throw(ArgumentError("cannot combine $T by $(function_name(op)), only by $known_ones"))
    end
    return REDUCTIONS[known === (|) ? max : known === (&) ? (*) : known]
end

"The library's axes for Base's `dims`, and the size of the result."
reduced_axes(node::Node, ::Colon) = (Int32[0:(rank(node) - 1);], Int[])

function reduced_axes(node::Node, dims)
    axes, sizes = Int32[], sizes_of(node)
    for axis in dims
        axis isa Integer && axis >= 1 && continue
        throw(ArgumentError("`dims` must be integers from 1 on, but is $dims"))
    end
    for axis in eachindex(sizes)
        axis in dims || continue
        push!(axes, library_axis(node, axis))
        sizes[axis] = 1
    end
    return axes, sizes
end

"The elements of `A` for a reduction. `total` says that it has a result even for none."
reducible(A::AbstractArray, _, ::Bool)::Node = describe_or_collect(A)
reducible(v::MaskedView, ::Colon, total::Bool)::Node = total ? v.masked : v.node

has_identity(op)::Bool = op !== min && op !== max

"`source` reduced to `R` by a key of `REDUCTIONS`. It is lazy if it needs a cast or has an `init`."
@noinline function reduced(
    @nospecialize(op),
    source::Node,
    R::DataType,
    @nospecialize(dims),
    @nospecialize(init),
)::Node
    axes, sizes = reduced_axes(source, dims)::Tuple{Vector{Int32},Vector{Int}}
    if !has_identity(op) && any(axis -> extent(source, rank(source) - axis) == 0, axes)
        init === nothing && throw(ArgumentError("there is no $op of no elements. Give an `init`."))
        return derive(Raw.ixv_broadcast, converted(init, R), length(sizes), reverse(sizes))
    end
    code = REDUCTIONS[op]
    node = run_allocating(nothing, Signature(R, DataType[]), [source]) do queue, _, out
        Raw.ixv_reduce(queue, source, code, length(axes), axes, 0, out)
    end
    result = cast(reshaped(node, sizes), R)
    init === nothing && return result
    total = apply(op, Any[convert(R, init), result])
    return is_nullable(total) ? fill_null(total, converted(init, R)) : total
end

@noinline function reduced_with(@nospecialize(f), source::Node, @nospecialize(dims), init::Node)
    axes, sizes = reduced_axes(source, dims)::Tuple{Vector{Int32},Vector{Int}}
    T = source.type
    node = run_allocating(f, Signature(T, [T, T]), [source]) do queue, functor, out
        Raw.ixv_reduce_with(queue, source, functor, init, length(axes), axes, 0, out)
    end
    return reshaped(node, sizes)
end

"A result as a `DeviceArray`'s memory, which it may be already."
settled(node::Node, target::Device)::Node =
    kind(node) == Raw.IXV_KIND_MEMORY ? node : copy_to_device(node, target)

"A result as the type of array `H`."
deliver(::Type{H}, v::View{T,N}, ::Device) where {H,T,N} = copy(View{T,N,H}(v.node, mode(v)))
deliver(::Type{DeviceArray}, v::View{T,N}, target::Device) where {T,N} =
    result_array(T, Val(N), settled(v.node, target))

"`node`, which has `N` axes of elements `T`, as the type of array that results from `A` have."
result_of(A::IxArray, ::Type{T}, ::Val{N}, node::Node) where {T,N} =
    deliver(home(A), View{T,N,Array}(node, :checked), device(node))

"The type that `sum`, `prod`, `minimum` or their kin gives for a key of `REDUCTIONS`."
total_type(op, ::Type{T}) where {T} =
    T <: Element && (op === (+) || op === (*)) ? typeof(Base.add_sum(one(T), one(T))) : T

"What Base computed from a download of `A`, as the type of array that results from `A` have."
sent_back(result, ::IxArray) = result

function sent_back(result::Union{Array,BitArray}, A::IxArray)
    (home(A) === Array || !is_storable(eltype(result))) && return result
    return initialize!(similar(A, eltype(result), size(result)), result)
end

"""
    IxView.reduce(op, A; dims = :, init)

Reduce any array, view or [`lazy`](@ref) expression to a [`DeviceArray`](@ref) on its device,
without waiting. `dims` is as in Base; without it the result has no axes, and `[]` reads it.
Skipped and `missing` elements are left out. For an array with `Missing` the result is a view.

With `+`, `*`, `min` and `max`, and for `Bool`s `|` and `&`, the element type is that of `sum`,
`prod`, `minimum`, `maximum`, `any` and `all`. Any other `op` keeps the type and needs an `init`. It
is a [`Functor`](@ref) `T f(T a, T b)`, or on the CPU a Julia function, and must be associative and
commutative. `init` is converted to the result's type, and combined once with each result.

For static arrays, tuples and structs, `op` must combine each of their numbers by one of those six.
"""
function reduce(op::F, A::AbstractArray{E,N}; dims = :, init = nothing) where {F,E,N}
    T = nonmissingtype(E)
    known, M = built_in(op, T), dims isa Colon ? 0 : N
    if !(T <: Element)
        node = reduced_records(required_operators(op, T), describe_or_collect(A), dims)
        init === nothing || (node = apply(op, Any[constant(convert(T, init)), node]))
        return DeviceArray{T,M}(settled(node, device(node)))
    end
    source = reducible(A, dims, init !== nothing || has_identity(op))
    if known === nothing
        init === nothing && throw(ArgumentError("reducing by $(function_name(op)) needs an `init`"))
        start = scalar(convert(T, init))
        node = reduced_with(op, source, dims, start)::Node
        is_nullable(node) && (node = copy_to_device(fill_null(node, start), device(node)))
        return result_array(E, Val(M), node)
    end
    R = total_type(known, T)
    node = settled(reduced(known, source, R, dims, init), device(source))
    return result_array(optional_as(E, R), Val(M), node)
end

"""
`f` of the arguments' elements as a node, of the type `T` if one is given. It is nothing if `f` does
not fuse or may throw. Base's own code then runs on a copy, and throws what `f` does.
"""
@noinline @nospecializeinfer function mapped(
    @nospecialize(f),
    arguments::Vector{Any},
    T::Union{DataType,Nothing},
)
    f === identity && return only(arguments)::Node
    node = f isa Functor ? apply(f, arguments) : by_any_rule(f, arguments)
    node === nothing && (node = translation(f, arguments, false))
    return node isa Node ? converted(node, something(T, node.type))::Node : nothing
end

is_element(T::Type)::Bool = T <: Element && isconcretetype(T)

"`init` has not been given. Base takes any value for it, even `nothing`."
struct NoInit end

init_keyword(init) = init isa NoInit ? (;) : (; init)

"The type in which the library can do Base's reduction of elements `T`, or nothing."
function reduction_type(op::F, ::Type{T}, dims, init) where {F,T}
    (is_element(T) && built_in(op, T) !== nothing) || return nothing
    init isa NoInit && return typeof(op(one(T), one(T)))
    init isa Element || return nothing
    R = Base.promote_op(op, typeof(init), T)
    (is_element(R) && built_in(op, R) !== nothing) || return nothing
    # `false` is no ordinary zero beside floats, and with `dims` each step is stored as `init` is.
    return T === Bool && R <: Inexact || !(dims isa Colon || init isa R) ? nothing : R
end

# Base's `sum`, `prod`, `minimum`, `maximum` and `reduce` all come here.
function Base.mapreduce(f::F, op::O, A::IxArray{T,N}; dims = :, init = NoInit()) where {F,O,T,N}
    Missing <: T && return mapreduce_known(f, op, A, dims, init)
    S = Base.promote_op(f, T)
    S <: Element || return mapreduce_records(f, op, resolved(A), S, dims, init)
    R = reduction_type(op, S, dims, init)
    elements = R === nothing ? nothing : reducible(A, dims, !(init isa NoInit) || has_identity(op))
    is_empty = elements === nothing || 0 in sizes_of(elements)
    source = is_empty ? nothing : mapped(f, Any[elements], S)
    (R === nothing || source === nothing) && return mapreduce_copy(f, op, A, dims, init)
    known = built_in(op, R)
    init isa NoInit || (source = operand(known, source, R))
    if dims isa Colon
        total = View{R,0,Array}(reduced(known, source, R, dims, nothing), :checked)[]
        return init isa NoInit ? total : op(init, total)
    end
    node = reduced(known, source, R, dims, init isa NoInit ? nothing : init)
    return deliver(home(A), View{R,N,Array}(node, :checked), device(source))
end

function mapreduce_copy(f::F, op::O, A::IxArray, dims, init) where {F,O}
    result = mapreduce(f, op, Array(A); dims, init_keyword(init)...)
    return dims isa Colon ? result : sent_back(result, A)
end

function mapreduce_records(f::F, op::O, A::IxArray{T,N}, ::Type{S}, dims, init) where {F,O,T,N,S}
    suits = is_storable(S) && !isempty(A) && init isa (dims isa Colon ? Union{NoInit,S} : NoInit)
    operators = suits ? leaf_operators(op, S) : nothing
    source = operators === nothing ? nothing : mapped(f, Any[A.node], S)
    source === nothing && return mapreduce_copy(f, op, A, dims, init)
    node = reduced_records(operators, source, dims)
    dims isa Colon || return result_of(A, S, Val(N), node)
    total = View{S,0,Array}(node, :checked)[]
    return init isa NoInit ? total : op(init, total)
end

Base.mapreduce(f::Functor, op, A::IxArray; keywords...) =
    mapreduce(identity, op, lazy.(f.(A)); keywords...)

Base.any(A::IxArray; dims = :) = any(identity, A; dims)
Base.all(A::IxArray; dims = :) = all(identity, A; dims)
Base.any(f::Function, A::IxArray; dims = :) = quantified(any, |, f, A, dims)
Base.all(f::Function, A::IxArray; dims = :) = quantified(all, &, f, A, dims)

function quantified(quantifier::Q, op::O, f::F, A::IxArray{T}, dims) where {Q,O,F,T}
    f isa Functor && return quantifier(lazy.(f.(A)); dims)
    Missing <: T && return mapreduce_known(identity, op, tests_of(f, A), dims, NoInit())
    is_test = Base.promote_op(f, T) === Bool
    is_test && mapped(f, Any[reducible(A, :, true)], Bool) !== nothing &&
        return mapreduce(f, op, A; dims)
    # Unlike a reduction, this stops calling `f` once the answer is known.
    return sent_back(quantifier(f, Array(A); dims), A)
end

Base.count(A::IxArray; keywords...) = count(identity, A; keywords...)

function Base.count(f::F, A::IxArray{T}; dims = :, init = 0) where {F,T}
    f isa Functor && return count(lazy.(f.(A)); dims, init)
    Missing <: T && return mapreduce_known(identity, Base.add_sum, tests_of(f, A), dims, init)
    Base.promote_op(f, T) === Bool && return mapreduce(f, Base.add_sum, A; dims, init)
    return sent_back(count(f, Array(A); dims, init), A)
end

Base.extrema(A::IxArray; keywords...) = extrema(identity, A; keywords...)

function Base.extrema(f::F, A::IxArray; dims = :, init = NoInit()) where {F}
    v = resolved(A)
    v isa Nullable && return known_extrema(values_of(f, v), dims, init)
    values = dims isa Colon && init isa NoInit && !isempty(v) ? fused(f, v) : nothing
    values isa AbstractArray{<:Ordered} && return minimum(values), maximum(values)
    return sent_back(extrema(f, Array(v); dims, init_keyword(init)...), v)
end
