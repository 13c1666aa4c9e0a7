# `@fused`: rewriting a block so that all it does to arrays is recorded, or else refused.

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
    body = rewrite(block, Context(__source__, __module__, Variables()))
    return quote
        local step = Fused()
        start_recording!(step)
        # Unlike `try`, this makes no scope, so what the block assigns is there after it.
        $(Expr(:tryfinally, esc(body), :(stop_recording!())))
        first_run!(step)
    end
end

refuse_syntax(what::String, context::Context) =
    throw(ArgumentError("a `@fused` block cannot $what, at $(label_of(context))"))

const OTHER_TASKS = ("@threads", "@spawn", "@async")

"What an expression becomes in a block, or nothing if that is as under `@ixviews`."
function rewrite_in_block(ex::Expr, context::Context)
    head, first = string(ex.head), get(ex.args, 1, nothing)
    if ex.head in (:->, :function) || ex.head === :(=) && Meta.isexpr(first, (:call, :where))
        return ex # it is translated, not recorded
    elseif ex.head === :macrocall
        any(name -> is_macro(ex, name), OTHER_TASKS) && refuse_syntax("use other tasks", context)
        is_own = is_macro(ex, "@ixviews")
        expanded = is_own ? ex.args[end] : macroexpand(context.caller, ex; recursive = false)
        return rewrite(expanded, context)
    elseif ex.head === :return
        refuse_syntax("return, since it runs only once it has ended", context)
    elseif ex.head === :do
        return Expr(:do, rewrite(first, context), ex.args[2])
    elseif ex.head === :local || ex.head === :global
        names = Base.filter(x -> x isa Symbol, ex.args)
        return length(names) == length(ex.args) ? ex : nothing
    elseif ex.head === :for
        return Expr(:for, rewrite_loops(first, context), rewrite(ex.args[2], context))
    elseif ex.head === :kw
        return Expr(:kw, first, rewrite(ex.args[2], context))
    elseif ex.head === :generator # its loops come after their body, but bind their variables first
        loops = Any[rewrite_loops(loop, context) for loop in ex.args[2:end]]
        return Expr(:generator, rewrite(first, context), loops...)
    elseif is_dotted(ex) || ex.head in (:.&&, :.||, :comparison) && is_dotted_chain(ex)
        return :($ours.($(rewrite_operand(ex, context))))
    elseif endswith(head, '=') && !startswith(head, '.') && length(ex.args) == 2
        return rewrite_assignment(ex, context)
    elseif ex.head === :call
        callee = :($BlockCall($(rewrite(first, context)), $(label_of(context))))
        return Expr(:call, callee, (rewrite_argument(x, context) for x in ex.args[2:end])...)
    end
    return nothing
end

is_dotted_chain(ex::Expr)::Bool = ex.head !== :comparison || startswith(string(ex.args[2]), '.')

rewrite_argument(ex, context::Context) =
    is_dotted(ex) ? :($defer.($(rewrite_operand(ex, context)))) : rewrite(ex, context)

"The head of a loop. It gets views, which refuse to be read."
function rewrite_loops(ex, context::Context)
    Meta.isexpr(ex, :block) && return rewrite_parts(rewrite_loops, ex, context)
    if Meta.isexpr(ex, :filter)
        loops = Any[rewrite_loops(loop, context) for loop in ex.args[2:end]]
        return Expr(:filter, rewrite(ex.args[1], context), loops...)
    end
    Meta.isexpr(ex, :(=)) || return ex
    range = rewrite(ex.args[2], context)
    bind_variables!(context, ex.args[1], true)
    return :($(ex.args[1]) = $viewed($range))
end

function rewrite_assignment(ex::Expr, context::Context)::Expr
    left, right = ex.args
    operator = ex.head === :(=) ? nothing : Symbol(chop(string(ex.head)))
    if Meta.isexpr(left, :ref)
        place, value = rewrite_brackets(left, getindex, context), rewrite(right, context)
        return :($assign!($place, $operator, $value, $(label_of(context))))
    end
    value = rewrite(operator === nothing ? right : Expr(:call, operator, left, right), context)
    bind_variables!(context, left)
    return :($left = $(left isa Symbol ? bound : viewed)($value))
end

"What a run leaves in a variable would not reach the next, so only the block's own may change."
function bind_variables!(context::Context, left, are_new::Bool = false)::Nothing
    (; read, own) = context.variables::Variables
    if left isa Symbol
        if left in read && !(left in own || are_new)
            advice = "Write `.=` for an array, and keep a number in one with no axes"
            refuse_syntax("assign to `$left`, which it has read. $advice", context)
        end
        push!(own, left)
    elseif Meta.isexpr(left, (:tuple, :parameters, :...))
        foreach(part -> bind_variables!(context, part, are_new), left.args)
    elseif Meta.isexpr(left, :(::))
        bind_variables!(context, left.args[1], are_new)
    else
        refuse_syntax("assign to `$left`, which would happen only once", context)
    end
    return nothing
end
