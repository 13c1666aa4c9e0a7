# Running `destination .= tree` as one assignment or one update.
#
# Julia turns `v .+= w` into `v .= v .+ w`, so an update has to be recognised in the tree. Where
# indices may repeat, only an update accumulates as Base does.

"The functions that `ixv_update` has."
const UPDATES = Any[+, -, *, /, fld, mod, div, rem, ^, min, max, &, |, xor, <<, >>]

"The function whose chains an update can join, and the one that undoes it."
const INVERSES = IdDict{Any,Any}((+) => (-), (-) => (+), (*) => (/), (/) => (*))

"One link of a chain: `f(so_far, value)`."
struct Step
    f::Any
    value::Any
end

"Whether a leaf selects the destination's elements in the destination's way."
function is_destination(@nospecialize(leaf), destination::Node)::Bool
    (leaf isa Node && leaf.type === destination.type) || return false
    # Two equal views can differ for the library, if each has collected its index.
    destination.origin !== nothing && leaf.origin === destination.origin && return true
    return Raw.ixv_array_same(Words(leaf), Words(destination)) != 0
end

"Whether a tree has a view with the destination's parent and indices, in whatever mode."
function mentions(@nospecialize(tree), destination::Node)::Bool
    tree isa Call && return any(argument -> mentions(argument, destination), tree.arguments)
    is_destination(tree, destination) && return true
    (tree isa Node && tree.origin !== nothing && destination.origin !== nothing) || return false
    return tree.origin[1] === destination.origin[1] && tree.origin[2] === destination.origin[2]
end

"The steps that lead from the destination to the tree's value, if it is used just once."
function chain(@nospecialize(tree), destination::Node)::Union{Vector{Step},Nothing}
    tree isa Call || return is_destination(tree, destination) ? Step[] : nothing
    (length(tree.arguments) == 2 && among(tree.f, UPDATES)) || return nothing
    inner, other = tree.arguments
    if mentions(other, destination)
        (among(tree.f, ASSOCIATIVE) && !mentions(inner, destination)) || return nothing
        inner, other = other, inner
    end
    steps = chain(inner, destination)
    return steps === nothing ? nothing : push!(steps, Step(tree.f, other))
end

"""
The operation and operand of the update that does `steps`, or nothing. `v - a + b` is
`v - (a - b)`.
"""
function as_update(destination::Node, steps::Vector{Step})::Union{Tuple{Int32,Node},Nothing}
    T, f = destination.type, steps[1].f
    values = Any[evaluate(step.value) for step in steps]
    if length(steps) == 1 && is_closed(f, destination, values[1])
        return BINARY[f], as_node(values[1])
    end
    result = one(T)
    for (step, value) in zip(steps, values)
        is_operand(value) || return nothing
        step.f === (*) && has_strong_zero(result, value) && return nothing
        result = step.f(result, sample(value))
    end
    R = typeof(result)
    R <: Element || return nothing
    if T <: Integer && !(R <: Integer)
        # A float cannot be stored by an update, so the operand must be whole and the result too.
        all(step -> among(step.f, Any[+, -, *, min, max]), steps) || return nothing
    end
    (T === Bool && R !== Bool || T <: Real && R <: Complex) && return nothing
    if f === (<<) || f === (>>)
        count = values[1]
        (length(steps) == 1 && count isa Integer && count >= 0) || return nothing
        return BINARY[f], converted(min(count, 64), T)
    end
    total = join_steps(steps, values, R)
    total === nothing && return nothing
    rounds = T <: Inexact && haskey(INVERSES, f)
    is_ordered(destination) && rounds && length(steps) > 1 && refuse_regrouping()
    T <: Integer || return BINARY[f], operand(f, total, R)
    return BINARY[f], R === T && among(f, MODULAR) ? wrapped(total, T) : converted(total, T)
end

function join_steps(steps::Vector{Step}, values::Vector{Any}, R::DataType)
    length(steps) == 1 && return values[1]
    f = steps[1].f
    inverse = get(INVERSES, f, nothing)
    (among(f, ASSOCIATIVE) || inverse !== nothing) || return nothing
    alike, unlike = among(f, ASSOCIATIVE) ? (f, inverse) : (inverse, f)
    widened(value) = value isa Node ? operand(f, value, R) : convert(R, value)
    total = widened(values[1])
    for k in 2:length(steps)
        (steps[k].f === f || steps[k].f === inverse) || return nothing
        total = apply(steps[k].f === f ? alike : unlike, Any[total, widened(values[k])])
    end
    return total
end

"Whether `v .= f.(v, e)` stores what it computes, with no rounding or test but the update's own."
function is_plain(destination::Node, steps::Vector{Step})::Bool
    length(steps) == 1 || return false
    f, value, T = steps[1].f, steps[1].value, destination.type
    T <: Integer || return true
    return is_operand(value) && among(f, MODULAR) && result_type(f, destination, value) === T
end

"Run `destination .= tree`."
function store!(destination::Node, @nospecialize(tree), label::String)::Nothing
    while tree isa Call && tree.f === identity && length(tree.arguments) == 1
        tree = tree.arguments[1]
    end
    reached() = stretched(tied(scalar(true), Any[destination]), sizes_of(destination))
    tree = within(tree, reached)
    destination.has_corners && (tree = by_corners(tree, destination))
    if tree isa Call && mentions(tree, destination)
        steps = is_record(destination) ? nothing : chain(tree, destination)
        wanted = steps !== nothing && (destination.repeats || is_plain(destination, steps))
        update = wanted ? as_update(destination, steps) : nothing
        update === nothing || return run!(destination, update[1], update[2], label)
        if destination.repeats
            updates = updates_of(destination, tree, label)
            return updates === nothing ? refuse_repeats(tree, destination.type) : run!(updates)
        end
    end
    value = evaluate(tree)
    if destination.has_corners && type_of(value) !== destination.type
        value = apply(ByCorners{destination.type}(identity), Any[value])
    end
    return run!(destination, nothing, converted(value, destination.type), label)
end

function refuse_repeats(call::Call, T::DataType)
    converted(evaluate(call), T) # An unknown function or a wrong type is more useful to report.
    throw(
        ArgumentError(
            "the destination is used in its own source, in a call of `$(function_name(call.f))` " *
            "that is not an update such as `v .= v .+ w`, so repeated indices would not give " *
            "Base's result. " *
            "Pass `unique = true` if there are none, or use `copy(v)` for the old values.",
        ),
    )
end

refuse_regrouping() = throw(
    ArgumentError(
        "with `ordered = true`, a chain such as `v .= v .+ a .- b` would not round as in Base, " *
        "because its operands are combined first. Say that with `v .+= a .- b`.",
    ),
)

"Queue an update by `op`, or an assignment, and throw any fault that is known by now."
function run!(destination::Node, op::Union{Int32,Nothing}, source::Node, label::String)::Nothing
    if is_record(destination) && !follows_prepared(destination, op) || recording() !== nothing
        return run!([Statement(destination, op, source, label)])
    end
    target, fit, flags = device(destination), fitted(source, destination), write_flags(destination)
    call(queue) = write!(queue, Words(destination), op, Words(fit), flags)
    enqueue(call, target, label, destination, fit)
    return poll(target)
end

"Whether a GPU can go in a prepared index's order, which is reproducible. A block would sort again."
follows_prepared(destination::Node, op::Union{Int32,Nothing})::Bool =
    op !== nothing && device(destination) != cpu() && destination.origin !== nothing &&
    any(index -> index isa Prepared, destination.origin[2])

write_flags((; order, blank)::Node)::UInt32 = order | (blank ? Raw.IXV_NEVER_DROP : UInt32(0))

write!(queue::Queue, destination, ::Nothing, source, flags::UInt32)::Ptr{Cvoid} =
    Raw.ixv_assign(queue, destination, source, flags)
write!(queue::Queue, destination, op::Int32, source, flags::UInt32)::Ptr{Cvoid} =
    Raw.ixv_update(queue, destination, op, source, flags)

"Check that a source broadcasts to a destination, and drop its surplus axes of size 1."
function fitted(source::Node, destination::Node)::Node
    kept = rank(destination)
    for axis in 1:rank(source)
        size = extent(source, axis)
        (size == 1 || axis <= kept && size == extent(destination, axis)) && continue
        from, to = Tuple(sizes_of(source)), Tuple(sizes_of(destination))
        throw(DimensionMismatch("cannot broadcast a source of size $from to size $to"))
    end
    return rank(source) > kept ? reshaped(source, sizes_of(source)[1:kept]) : source
end
