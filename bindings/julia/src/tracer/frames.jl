# Running one method's lowered code.
#
# A branch that depends on the elements leaves two states. The one that is furthest behind always
# goes on, so they meet where the branches do, and a loop ends before what follows it starts.

const MAX_STATEMENTS = 500_000 # a few tenths of a second

mutable struct State
    next::Int
    path::Path
    const variables::Vector{Any} # the slots, then each statement's value, then the result
end

struct Frame
    code::Code
    parameters::Core.SimpleVector
    waiting::Vector{State}
end

function run_method!(tape::Tape, match::Core.MethodMatch, arguments::Vector{Any})
    method, code = match.method, code_of(match, tape.world)
    frame, finish = Frame(code, match.sparams, State[]), length(code.statements) + 1
    variables = fill!(Vector{Any}(undef, code.slot_count + finish), Undefined())
    named = method.nargs - method.isva
    copyto!(variables, 1, arguments, 1, named)
    method.isva && (variables[named + 1] = tuple!(tape, arguments[(named + 1):end]))
    entry, state = tape.path, State(1, tape.path, variables)
    while state !== nothing && state.next != finish
        tape.path = state.path
        goes_on = advance!(tape, frame, state)
        goes_on && isempty(frame.waiting) && continue
        goes_on && push!(frame.waiting, state)
        state = next_state!(tape, frame.waiting)
    end
    tape.path = entry
    return state === nothing ? Thrown() : settled!(tape, state.variables[end])
end

"Take the states that are furthest behind, as one."
function next_state!(tape::Tape, waiting::Vector{State})::Union{State,Nothing}
    isempty(waiting) && return nothing
    state = popat!(waiting, argmin(k -> waiting[k].next, eachindex(waiting)))
    while (k = findlast(other -> other.next == state.next, waiting)) !== nothing
        other = popat!(waiting, k)
        condition = condition!(tape, other.path, common_ancestor(state.path, other.path))
        for (at, x) in enumerate(other.variables)
            state.variables[at] = choice(condition, x, state.variables[at])
        end
        state.path = merged!(tape, [state.path, other.path])
    end
    isempty(state.path.members) && (state.path = merged!(tape, [state.path]))
    return state
end

"Run a state's next statement. It gives false if that throws."
function advance!(tape::Tape, frame::Frame, state::State)::Bool
    (tape.statements += 1) <= MAX_STATEMENTS || refuse(ENDLESS)
    code, at, variables = frame.code, state.next, state.variables
    statement = code.statements[at]
    state.next += 1
    if code.doomed[at]
        throw!(tape, thrown_text(code, at))
        return false
    elseif statement isa GotoNode
        state.next = statement.label
    elseif statement isa GotoIfNot
        test!(tape, frame, state, evaluate!(tape, frame, variables, statement.cond), statement.dest)
    elseif statement isa NewvarNode
        variables[statement.slot.id] = Undefined()
    else
        target, source = code.slot_count + at, statement
        if statement isa ReturnNode
            target, source = length(variables), statement.val
            state.next = length(code.statements) + 1
        elseif Meta.isexpr(statement, :(=))
            statement.args[1] isa SlotNumber || refuse("assigns to a global variable")
            target, source = statement.args[1].id, statement.args[2]
        end
        value = evaluate!(tape, frame, variables, source)
        value isa Thrown && return false
        variables[target] = value
        statement isa Expr && (variables[code.slot_count + at] = value)
    end
    return true
end

function test!(tape::Tape, frame::Frame, state::State, @nospecialize(condition), otherwise::Int)
    type_of(condition) === Bool || refuse("has a condition that is no Bool")
    if !varies(condition)
        pinned!(tape, condition) || (state.next = otherwise)
    else
        state.path, other = branch!(tape, condition)
        push!(frame.waiting, State(otherwise, other, copy(state.variables)))
        narrow!(tape, frame.waiting[end].variables, condition, false)
        narrow!(tape, state.variables, condition, true)
    end
    return nothing
end

const HINTS = (:meta, :inbounds, :loopinfo, :inline, :noinline, :aliasscope, :popaliasscope,
    :gc_preserve_begin, :gc_preserve_end, :code_coverage_effect, :latestworld, :purity)

function evaluate!(tape::Tape, frame::Frame, variables::Vector{Any}, @nospecialize(x))
    x isa SlotNumber && return defined!(tape, variables[x.id])
    x isa SSAValue && return defined!(tape, variables[frame.code.slot_count + x.id])
    x isa GlobalRef && return global!(tape, x.mod, x.name)
    x isa QuoteNode && return x.value
    starts_try(x) && refuse("has a `try`")
    x isa Expr || return x
    head = x.head
    head in HINTS && return nothing
    head === :boundscheck && return true # whatever `@inbounds` says, since a test is cheap
    head === :static_parameter && return frame.parameters[x.args[1]::Int]
    head === :isdefined && return is_defined!(tape, frame, variables, x.args[1])
    head === :foreigncall && refuse("calls C")
    head in (:call, :new, :splatnew) || refuse("has a `$head`")
    arguments = Any[evaluate!(tape, frame, variables, argument) for argument in x.args]
    head === :call || pushfirst!(arguments, head === :new ? New() : SplatNew())
    return call!(tape, arguments)
end

function global!(tape::Tape, owner::Module, name::Symbol)
    isconst(owner, name) && isdefined(owner, name) && return getglobal(owner, name)
    isdefined(owner, name) || refuse("reads `$name`, which is not defined")
    return on_host!(tape, getglobal, Any[owner, name], !isconst(owner, name))
end

function is_defined!(tape::Tape, frame::Frame, variables::Vector{Any}, @nospecialize(x))
    x isa SlotNumber && return has_value!(tape, variables[x.id])
    x isa GlobalRef && return isdefined(x.mod, x.name)
    return !(frame.parameters[x.args[1]::Int] isa TypeVar)
end

function has_value!(tape::Tape, @nospecialize(x))
    x = settled!(tape, x)
    k = x isa Cases ? findfirst(value -> value isa Undefined, x.values) : nothing
    return k === nothing ? !(x isa Undefined) : negated!(tape, x.conditions[k])
end
