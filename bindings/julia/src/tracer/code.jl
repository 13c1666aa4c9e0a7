# A method's lowered code. All that is used of Julia's compiler is in this file.

struct Code
    statements::Vector{Any}
    slot_count::Int
    doomed::Vector{Bool} # every way on from this statement throws
end

"By `MethodInstance`, or by `Method` unless that is generated. Neither changes once it is made."
const CODES = IdDict{Any,Code}()

"The method of a call and its static parameters, or nothing if it has none or is ambiguous."
function find_method(@nospecialize(signature::Type), world::UInt)::Union{Core.MethodMatch,Nothing}
    return Base._which(signature; world, raise = false)
end

function find_invoked(@nospecialize(signature::Type), @nospecialize(declared::Type), world::UInt)
    match = find_method(declared, world)
    match === nothing && return nothing
    method = match.method
    _, parameters = ccall(:jl_type_intersection_with_env, Any, (Any, Any), signature, method.sig)
    return Core.MethodMatch(signature, parameters, method, true)
end

function code_of(match::Core.MethodMatch, world::UInt)::Code
    instance = Core.Compiler.specialize_method(match)
    key = isdefined(match.method, :generator) ? instance : match.method
    return get!(CODES, key) do
        source = Core.Compiler.retrieve_code_info(instance, world)
        source === nothing && refuse("is a generated function that fails")
        return Code(source.code, length(source.slotnames), find_doomed(source.code))
    end
end

"Whether a call always ends, gives the same for the same arguments, and does nothing else."
is_pure(@nospecialize(f), @nospecialize(types::Type))::Bool =
    Core.Compiler.is_foldable(Base.infer_effects(f, types))

const RETURN_TYPE = Core.Compiler.return_type

starts_try(@nospecialize(statement))::Bool =
    Meta.isexpr(statement, :enter) || nameof(typeof(statement)) === :EnterNode

function is_throw(statements::Vector{Any}, @nospecialize(statement))::Bool
    Meta.isexpr(statement, :(=)) && (statement = statement.args[2])
    Meta.isexpr(statement, :call) || return false
    callee = statement.args[1]
    callee isa SSAValue && (callee = statements[callee.id])
    (callee isa GlobalRef && isconst(callee.mod, callee.name)) || return false
    f = isdefined(callee.mod, callee.name) ? getglobal(callee.mod, callee.name) : nothing
    return f === throw || f === error
end

# Such code only builds a message, which no kernel could do.
function find_doomed(statements::Vector{Any})::Vector{Bool}
    doomed = fill(false, length(statements) + 1)
    for k in length(statements):-1:1
        statement = statements[k]
        doomed[k] = if statement isa GotoNode
            doomed[statement.label]
        elseif statement isa GotoIfNot
            doomed[statement.dest] && doomed[k + 1]
        elseif statement isa ReturnNode || starts_try(statement)
            false
        else
            doomed[k + 1] || is_throw(statements, statement)
        end
    end
    return doomed
end

"What doomed code throws, as far as its first literal text says."
function thrown_text(code::Code, start::Int)::String
    for statement in code.statements[start:end]
        Meta.isexpr(statement, :(=)) && (statement = statement.args[2])
        for x in (statement isa Expr ? statement.args : Any[statement])
            x isa String && return "an error that begins $(repr(x))"
        end
        is_throw(code.statements, statement) && break
    end
    return "an error"
end
