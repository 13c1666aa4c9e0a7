# Running sums, products and extremes: ours, which stay on the device, and Base's.

check_axis(axis::Int) =
    axis >= 1 || throw(ArgumentError("`dims` must be an integer from 1 on, but is $axis"))

"The running `op` of `source` along an axis. It is lazy if it needs a cast to `R`."
@noinline function scanned(
    @nospecialize(op),
    source::Node,
    R::DataType,
    axis::Int,
    exclusive::Bool,
)::Node
    check_axis(axis)
    sizes = sizes_of(source)
    if axis > rank(source) # as in Base, such an axis has size 1
        lines = reshaped(source, [1, prod(sizes)])
        return reshaped(scanned(op, lines, R, 1, exclusive), sizes)
    end
    code, flags = arithmetic_code(op, source.type), exclusive * Raw.IXV_EXCLUSIVE
    node = new_array(source) do queue, out
        Raw.ixv_scan(queue, source, code, library_axis(source, axis), flags, out)
    end
    return cast(node, R)
end

"With no axis, the elements are taken in column-major order."
scanned(@nospecialize(op), source::Node, R::DataType, ::Nothing, exclusive::Bool)::Node =
    reshaped(scanned(op, flattened(source), R, 1, exclusive), sizes_of(source))

as_axis(dims::Integer) = Int(dims)
as_axis(::Nothing) = nothing

"""
    IxView.accumulate(op, A; dims, exclusive = false)

The running `+`, `*`, `min` or `max`, or for `Bool`s `|` or `&`, of any array, view or
[`lazy`](@ref) expression, along `dims` or else in column-major order. It does not wait, and gives a
[`DeviceArray`](@ref) of the same size, with the element type of [`reduce`](@ref).

With `exclusive`, each result leaves out its own element. The first is then 0, 1, or the type's
greatest or least value, which is also what a skipped element counts as.
"""
function accumulate(
    op::F,
    A::AbstractArray{E,N};
    dims::Union{Integer,Nothing} = nothing,
    exclusive::Bool = false,
) where {F,E,N}
    T = nonmissingtype(E)
    R, source, axis = total_type(built_in(op, T), T), describe_or_collect(A), as_axis(dims)
    node = T <: Element ? scanned(op, source, R, axis, exclusive) :
           scanned_records(required_operators(op, T), source, axis, exclusive)
    return result_array(optional_as(E, R), Val(N), settled(node, device(source)))
end

"Base's `accumulate`, for elements whose `reduction_type` is `R`."
function base_scanned(@nospecialize(op), source::Node, R::DataType, dims, @nospecialize(init))::Node
    known, axis = built_in(op, R), as_axis(dims)
    init isa NoInit && return scanned(known, source, R, axis, false)
    # Along an axis that the array lacks, Base copies it.
    something(axis, 0) > rank(source) &&
        return copy_to_device(converted(source, R), device(source))
    return apply(known, Any[init, scanned(known, operand(known, source, R), R, axis, false)])
end

# Base's `cumprod` comes here.
function Base.accumulate(
    op::F,
    A::IxArray{T,N};
    dims::Union{Integer,Nothing} = nothing,
    init = NoInit(),
) where {F,T,N}
    Missing <: T && return accumulate_known(op, A, dims, init)
    R = reduction_type(op, T, :, init)
    operators = T <: Element || !(init isa NoInit) ? nothing : leaf_operators(op, T)
    if operators !== nothing
        return result_of(A, T, Val(N), scanned_records(operators, A.node, as_axis(dims), false))
    end
    R === nothing && return sent_back(Base.accumulate(op, Array(A); dims, init_keyword(init)...), A)
    return result_of(A, R, Val(N), base_scanned(op, A.node, R, dims, init))
end

# So do `cumprod!`, and `cumsum!` of all but a vector.
function Base.accumulate!(
    op::F,
    B,
    A::IxArray{T,N};
    dims::Union{Integer,Nothing} = nothing,
    init = NoInit(),
) where {F,T,N}
    if dims === nothing && N != 1
        throw(ArgumentError("`accumulate!` needs `dims` for an array of $N axes"))
    end
    source = resolved(A)
    if size(B) != size(source)
        throw(DimensionMismatch("cannot accumulate size $(size(source)) into size $(size(B))"))
    end
    Missing <: T && return copyto!(B, accumulate_known(op, source, dims, init))
    R = reduction_type(op, T, :, init)
    # Where the destination has another type, Base may convert at each step.
    if R !== eltype(B) || writable_node(B) === nothing
        host = Array{eltype(B)}(undef, size(B))
        return copyto!(B, Base.accumulate!(op, host, Array(source); dims, init_keyword(init)...))
    end
    return copyto!(B, View{R,N,Array}(base_scanned(op, source.node, R, dims, init), :checked))
end

Base.cumsum(A::IxArray; dims::Integer) = Base.accumulate(Base.add_sum, A; dims)
Base.cumsum(v::IxArray{T,1}; dims::Integer = 1) where {T} = Base.accumulate(Base.add_sum, v; dims)
Base.cumsum!(B::AbstractArray, v::IxArray{T,1}; dims::Integer = 1) where {T} =
    accumulate!(Base.add_sum, B, v; dims)
