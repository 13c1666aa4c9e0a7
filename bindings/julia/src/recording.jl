# `@fused`, and what the calls and brackets in its block mean.

"""
    step = IxView.@fused begin ... end

Record the block's statements, and run them once, in as few kernels as can be. `step()` runs them
again, from the arrays as they then are. The result is that of the statements in order, but an
iteration with a fault is skipped in every statement of its kernel.

    step = IxView.@fused begin
        f = IxView.lazy.(riemann.(u[left], u[right], normal))
        r[left] .-= f
        r[right] .+= f
    end

Brackets are views, as under [`@ixviews`](@ref). `sum`, `dot` and their like give an array with no
axes, which each run fills, and `sum!` and its like fill yours. Nothing can be read in the block.
A number is fixed as it is recorded, so keep one that changes in a `Ref` or an array with no axes.
"""
macro fused(block)
    body = rewrite(block, Context(__source__, __module__, true))
    return quote
        local step = Fused()
        start_recording!(step)
        # Unlike `try`, this makes no scope, so what the block assigns is there after it.
        $(Expr(:tryfinally, esc(body), :(stop_recording!())))
        step()
        step
    end
end

"What an expression becomes in a block, or nothing if that is as under `@ixviews`."
function rewrite_in_block(ex::Expr, context::Context)::Union{Expr,Nothing}
    head, first = string(ex.head), get(ex.args, 1, nothing)
    assigns = endswith(head, '=') && !startswith(head, '.') && length(ex.args) == 2
    if ex.head in (:->, :function) || ex.head === :(=) && Meta.isexpr(first, (:call, :where))
        return ex # it is translated, not recorded
    elseif ex.head === :do
        return Expr(:do, rewrite(first, context), ex.args[2])
    elseif is_dotted(ex) || ex.head in (:.&&, :.||, :comparison) && is_dotted_chain(ex)
        return :($ours.($(rewrite_operand(ex, context))))
    elseif assigns && Meta.isexpr(first, :ref)
        target = Expr(:ref, :($viewed($(rewrite(first.args[1], context)))), first.args[2:end]...)
        ex.head === :(=) && return Expr(:(=), target, rewrite(ex.args[2], context))
        return rewrite_statement(Expr(Symbol('.', head), ex.args...), context)
    elseif ex.head === :call
        keywords = Base.filter(x -> Meta.isexpr(x, :parameters), ex.args)
        parts = Base.filter(x -> !Meta.isexpr(x, :parameters), ex.args)
        arguments = (rewrite_argument(part, context) for part in parts)
        return Expr(:call, call_in_block, keywords..., label_of(context), arguments...)
    end
    return nothing
end

is_dotted_chain(ex::Expr)::Bool = ex.head !== :comparison || startswith(string(ex.args[2]), '.')

rewrite_argument(ex, context::Context) =
    is_dotted(ex) ? :($defer.($(rewrite_operand(ex, context)))) : rewrite(ex, context)

"A plain array as a view, so that what reads it is refused, and what writes it is recorded."
viewed(x) = x
viewed(A::AbstractArray) = A isa IxArray || isbits(A) || !is_viewable(A) ? A : as_view(A)

function recorded_destination(A)::IxArray
    viewed(A) isa IxArray || throw(ArgumentError("a block cannot write to a $(typeof(A))"))
    return viewed(A)
end

"A dotted expression of arrays that may change is a statement, even if none of them is ours."
function ours end

Broadcast.broadcasted(::typeof(ours), x) = x
Broadcast.broadcasted(::typeof(ours), bc::Broadcasted) =
    may_change(bc) ? recorded_copy(lazy_view(bc)) : bc

may_change(bc::Broadcasted)::Bool =
    fold(x -> x isa AbstractArray && !isbits(x) || is_variable(x), (_, each...) -> any(each), bc)

function Base.getindex(x::BlockIndexer, I...)
    A = x.parent
    A isa Base.RefValue && isempty(I) && x.otherwise === getindex && return A
    J = map(index -> index isa Deferred ? lazy.(index.expression) : index, I)
    return is_viewable(A) && !(isbits(A) && isbits(J)) ? ixview(A, J...) : x.otherwise(A, J...)
end

function call_in_block(label::String, f, arguments...; keywords...)
    computed(x) = x isa Deferred ? ours.(x.expression) : x
    lazily(x) = x isa Deferred ? lazy.(x.expression) : x
    is_reduction = haskey(BLOCK_REDUCTIONS, f) || f === reduce || f === LinearAlgebra.dot
    values = map(viewed ∘ (is_reduction ? lazily : computed), arguments)
    if is_reduction && values[end] isa IxArray
        return recorded_reduction(label, f, values...; keywords...)
    end
    is_scalar(x) = x isa Union{IxArray{<:Any,0},Base.RefValue}
    is_arithmetic(f) && any(is_scalar, values) && return ours.(f.(values...))
    return f(values...; keywords...)
end

const BLOCK_REDUCTIONS = IdDict{Any,Any}()
for (name, op) in pairs((sum = +, prod = *, minimum = min, maximum = max, any = |, all = &))
    foreach(each -> BLOCK_REDUCTIONS[getglobal(Base, each)] = op, (name, Symbol(name, :!)))
end

recorded_reduction(label::String, f, A::IxArray; dims = :) =
    recorded_reduction(label, reduce, BLOCK_REDUCTIONS[f], A; dims)

function recorded_reduction(label::String, f, first, A::IxArray; keywords...)
    if f === LinearAlgebra.dot
        return recorded_reduction(label, sum, dot_terms(first, A); keywords...)
    end
    f === reduce && return recorded_total(label, first, A; keywords...)
    first isa AbstractArray || return recorded_reduction(label, f, lazy.(first.(A)); keywords...)
    Base.check_reducedims(first, A)
    dims = Int[axis for axis in 1:ndims(A) if size(first, axis) == 1]
    return record_reduction!(first, BLOCK_REDUCTIONS[f], A, dims, label; keywords...)
end

recorded_reduction(label::String, f, g, R::AbstractArray, A::IxArray) =
    recorded_reduction(label, f, R, lazy.(g.(A)))

function dot_terms(a::AbstractArray, b::AbstractArray)
    length(a) == length(b) && return lazy.(LinearAlgebra.dot.(vec(a), vec(b)))
    throw(DimensionMismatch("cannot multiply lengths $(length(a)) and $(length(b))"))
end

function recorded_total(label::String, op, A::IxArray{T}; dims = :) where {T}
    size = dims isa Colon ? () : Tuple(reduced_axes(A.node, dims)[2])
    R = T <: Element ? total_type(op, T) : T
    result = new_like(home(A), R, size, device(A))
    return record_reduction!(result, op, A, dims, label)
end

function record_reduction!(R::AbstractArray, op, A::IxArray{T}, dims, label::String) where {T}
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

"A new array, which each run of the block fills. It is zero where elements are skipped."
function recorded_copy(v::View)
    result = similar(v)
    task_local_storage(() -> clear!(describe(result)), :ixview_recording, nothing)
    return copyto!(result, v)
end
