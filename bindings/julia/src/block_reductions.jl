# Reductions in a `@fused` block, each of which is a statement.

const BLOCK_REDUCTIONS = IdDict{Any,Any}(count => +)
for (name, op) in pairs((sum = +, prod = *, minimum = min, maximum = max, any = |, all = &))
    foreach(each -> BLOCK_REDUCTIONS[getglobal(Base, each)] = op, (name, Symbol(name, :!)))
end

function is_block_reduction(f, arguments::Tuple)::Bool
    others = Any[reduce, Base.reduce, LinearAlgebra.dot, LinearAlgebra.norm]
    (haskey(BLOCK_REDUCTIONS, f) || among(f, others)) && !isempty(arguments) || return false
    takes_function = haskey(BLOCK_REDUCTIONS, f) && length(arguments) == 2
    return arguments[end] isa AbstractRange ? takes_function :
           reduced_operand(arguments[end]) isa IxArray
end

reduced_operand(x) = viewed(lazily(x))
reduced_operand(range::AbstractRange) = as_view(range)

function recorded_reduction(label::String, f, A::IxArray; keywords...)
    f === LinearAlgebra.norm && return ours.(sqrt.(recorded_reduction(label, sum, squared_norm, A)))
    f === count && A isa Nullable && (A = lazy.(coalesce.(A, false)))
    return recorded_total(label, BLOCK_REDUCTIONS[f], A; keywords...)
end

function recorded_reduction(label::String, f, first, A::IxArray; keywords...)
    f === LinearAlgebra.dot && return recorded_total(label, +, dot_terms(first, A); keywords...)
    haskey(BLOCK_REDUCTIONS, f) || return recorded_total(label, first, A; keywords...)
    first isa AbstractArray || return recorded_reduction(label, f, lazy.(first.(A)); keywords...)
    Base.check_reducedims(first, A)
    dims = Int[axis for axis in 1:ndims(A) if size(first, axis) == 1]
    return record_reduction!(first, BLOCK_REDUCTIONS[f], A, dims, label; keywords...)
end

recorded_reduction(label::String, f, g, R::AbstractArray, A::IxArray) =
    recorded_reduction(label, f, R, lazy.(g.(A)))

squared_norm(x) = real(LinearAlgebra.dot(x, x))

function dot_terms(a::AbstractArray, b::AbstractArray)
    length(a) == length(b) && return lazy.(LinearAlgebra.dot.(vec(a), vec(b)))
    throw(DimensionMismatch("cannot multiply lengths $(length(a)) and $(length(b))"))
end

function recorded_total(label::String, op, A::IxArray; dims = :, init = NoInit())
    T = nonmissingtype(eltype(A))
    init isa NoInit || return ours.(op.(init, recorded_total(label, op, A; dims)))
    size = dims isa Colon ? () : Tuple(reduced_axes(A.node, dims)[2])
    R = T <: Element ? total_type(op, T) : T
    result = new_like(home(A), R, size, device(A))
    return record_reduction!(result, op, A, dims, label)
end

function record_reduction!(R::AbstractArray, op, A::IxArray, dims, label::String)
    T = nonmissingtype(eltype(A))
    # A sum of static arrays is that of their words.
    adds_words = op === (+) && T <: AbstractArray && layout(T).is_uniform && eltype(R) === T
    known = adds_words ? op : T <: Element ? built_in(op, T) : nothing
    known === nothing && throw(ArgumentError("a block cannot reduce $T by $(function_name(op))"))
    statement() do
        source = reducible(A, dims, has_identity(op))
        axes = reduced_axes(source, dims)[1]
        kept = Int[extent(source, k) for k in 1:rank(source) if !(library_axis(source, k) in axes)]
        run!([Statement(reshaped(describe(R), kept), REDUCTIONS[known], source, label, 0, axes)])
    end
    return R
end
