# Functions that are not built in: their traces, as the library's expressions.

"Whether the host may call `f` of some numbers once for a whole statement."
is_arithmetic(@nospecialize(f))::Bool = rule_of(f) !== nothing

"""
The type of what `f` gives as one of the library's operations, or nothing if it is none. `Some(T)`
stands for an array of `T`.
"""
function rule_type(@nospecialize(f), arguments::Vector{Any})::Union{DataType,Nothing}
    f === ifelse && return nothing # its rule promotes, and a trace need not
    samples = Any[x isa Some ? scalar(one(x.value)) : x for x in arguments]
    node = try
        by_rule(f, samples)
    catch failure
        failure isa InterruptException && rethrow()
        nothing # Base's own method says what is wrong, if that is ever reached
    end
    return node isa Node ? node.type : nothing
end

"The places at which translated functions throw. A fault has the number of one."
const SITES = String[]
const SITES_LOCK = Threads.SpinLock()

function site_code(site::String)::Int32
    Base.@lock SITES_LOCK begin
        site in SITES || push!(SITES, site)
        return findfirst(==(site), SITES)
    end
end

site_text(code::Integer)::String = Base.@lock SITES_LOCK SITES[code]

include("tracer/Tracer.jl")

using .Tracer: Assert, Bitcast, Field, Gather, Input, Parts, Read, Trace, Varying

"`f.(arguments...)` as a node, or else as a Julia loop."
function translated(@nospecialize(f), arguments::Vector{Any}, @nospecialize(statement) = nothing)
    node = translation(f, arguments, true)
    return node isa Node ? node : looped(f, arguments, statement, node)
end

"`f.(arguments...)` as a node, or why it cannot be one. If it `may_throw`, that makes a fault."
function translation(@nospecialize(f), arguments::Vector{Any}, may_throw::Bool)::Union{Node,String}
    any(has_unit, arguments) && refuse_units(f, arguments)
    any(x -> x isa Unstorable, arguments) && return UNSTORABLE
    passes_nulls_on(f, arguments) || return "it has a value of its own for `missing`"
    inputs = Any[f, arguments...]
    trace, values, reads = Tracer.traced(Any[x isa Node ? Varying{x.type}() : x for x in inputs])
    trace.type === nothing && return trace.explanation
    nullable = Any[x for x in arguments if is_nullable(x)]
    isempty(nullable) || trace.type <: Element || return "only a number can be `missing`"
    corners = Node[x for x in arguments if x isa Node && x.has_corners]
    tests = trace.tests + sum(corner_count, Base.unique(corners); init = 0)
    tests > MOST_TESTS && return "it makes $tests tests of indices and values, over $MOST_TESTS"
    may_throw || trace.failure === Int32(0) || return "it may throw"
    for step in trace.kernel
        values[step.number] = built(step, operands_of(step, values), inputs)
    end
    failure, sizes = value_of(trace.failure, values), joined_sizes(arguments)
    every_corner = Any[tied(scalar(true), Any[fields(cells)...]) for cells in corners]
    leaves = map(trace.leaves) do leaf
        node = asserted(as_node(value_of(leaf, values)), failure)
        used = leaf isa Tracer.Step ? leaf.inputs : UInt64(0)
        unused = Any[inputs[k] for k in eachindex(inputs) if iszero(used >> (k - 1) & 1)]
        return tied(node, append!(unused, every_corner, nullable))
    end
    return assuming(stretched(records(trace.type, Node[leaves...]), sizes), reads)
end

const MOST_TESTS = 28 # of the library's 32, which leaves some for the statement around the call

corner_count(cells::Node)::Int = sizeof(cells.type) ÷ sizeof(eltype(cells.type))

value_of(@nospecialize(x), values::Vector{Any}) = x isa Tracer.Step ? values[x.number] : x

operands_of(step::Tracer.Step, values::Vector{Any}) =
    Any[value_of(x, values) for x in step.arguments]

function built((; f, type)::Tracer.Step, operands::Vector{Any}, inputs::Vector{Any})::Node
    f isa Input && return inputs[f.number]
    f isa Field && return field(operands[1], f.number)
    f isa Assert && return asserted(as_node(operands[1]), operands[2])
    f isa Bitcast && return reinterpreted(operands[2], type)
    f isa Parts && return binary(Raw.IXV_COMPLEX, as_node(operands[1]), as_node(operands[2]))
    f isa Gather && return gathered(operands[1], Node[as_node(x) for x in operands[2:end]])
    return by_rule(f, operands)
end

function gathered(@nospecialize(array), indices::Vector{Node})::Node
    parent = with_rank(describe(array), length(indices))
    parent === nothing && throw(Core.BoundsError(array, ntuple(_ -> :, length(indices))))
    return isempty(indices) ? parent : indexed(parent, 1, indices, view_flags(:checked, false))
end

"`node`, but a fault where `code` is not 0."
function asserted(node::Node, @nospecialize(code))::Node
    code === Int32(0) && return node
    out, parts = Ref(C_NULL), [node, as_node(code)]
    check(Raw.ixv_assert(parts[1], parts[2], out), parts)
    return adopt(out, parts)
end

"`node`, but skipped or a fault wherever one of the `others` is, whose values it does not use."
function tied(node::Node, others::Vector{Any})::Node
    if is_record(node)
        witness, row = tied(scalar(true), others), words(node)
        kind(witness) == Raw.IXV_KIND_SCALAR && return node
        return as_records!(choose(reshaped(witness, [1; sizes_of(witness)]), row, row), node.type)
    end
    for other in others
        (other isa Node && kind(other) != Raw.IXV_KIND_MEMORY) || continue
        node = choose(is_record(other) ? selected(words(other), 1, 1) : other, node, node)
    end
    return node
end

"The size that the arrays among some arguments are broadcast to."
function joined_sizes(arguments::Vector{Any})::Vector{Int}
    all, joined = [sizes_of(x) for x in arguments if has_array(x)], Int[]
    for sizes in all, (axis, size) in enumerate(sizes)
        axis > length(joined) && push!(joined, size)
        joined[axis] == 1 && (joined[axis] = size)
        size in (1, joined[axis]) && continue
        listed = join(Tuple.(all), ", ", " and ")
        throw(DimensionMismatch("cannot broadcast sizes $listed together"))
    end
    return joined
end

has_array(@nospecialize(tree))::Bool =
    tree isa Call ? any(has_array, tree.arguments) : tree isa Union{Node,Unstorable,Column}

"""
A tree whose calls know their statement. `statement()` has its size, and is skipped or a fault where
its destination is. As in Base, a Julia loop then calls a function such as `rand` for each element.
"""
function within(@nospecialize(tree), @nospecialize(statement))
    tree isa Call || return tree
    return Call(tree.f, Any[within(argument, statement) for argument in tree.arguments], statement)
end
