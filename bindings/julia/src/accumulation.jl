# `v .= f.(v, x)` through indices that may repeat, where `v` has records or `f` is not built in. It
# accumulates if `f` updates each number in `v` by one of the library's operators.

"A number of the destination's, and what has been done to it so far."
struct Pending
    target::Node
    steps::Vector{Step}
end

"A value that is computed from the destination. Some of its `leaves` are `Pending`."
struct Opened
    type::DataType
    leaves::Vector{Any}
end

"What decides, beside its operands, whether an element is updated."
struct Provisos
    arguments::Vector{Any}
    failures::Vector{Any}
    reads::Vector{Read}
end

"The statements that do `destination .= tree` as updates, or nothing if it is no update."
function updates_of(destination::Node, tree::Call, label::String)::Union{Vector{Statement},Nothing}
    T, provisos = destination.type, Provisos(Any[], Any[], Read[])
    count = is_record(destination) ? length(layout(T).leaves) : 0
    targets = count == 0 ? [destination] : Node[writable_field(destination, k) for k in 1:count]
    result = opened(tree, destination, targets, provisos)
    (result isa Opened && length(result.leaves) == length(targets)) || return nothing
    (T <: Element || result.type.name === T.name) || return nothing
    changed, ops, operands = Node[], Int32[], Node[]
    for (target, leaf) in zip(targets, result.leaves)
        (leaf isa Pending && leaf.target === target) || return nothing
        isempty(leaf.steps) && continue
        update = as_update(target, leaf.steps)
        update === nothing && return nothing
        operand = tied(foldl(asserted, provisos.failures; init = update[2]), provisos.arguments)
        push!(changed, target)
        push!(ops, update[1])
        push!(operands, fitted(assuming(operand, provisos.reads), target))
    end
    is_whole = is_record(destination) && layout(T).is_uniform && length(changed) == length(targets)
    if is_whole && allequal(ops) && allequal(operand.type for operand in operands)
        row = records(NTuple{length(operands),operands[1].type}, operands)
        return [Statement(destination, ops[1], row, label)]
    end
    statements = Statement[Statement(each..., label) for each in zip(changed, ops, operands)]
    0 in sizes_of(destination) || are_one_kernel(statements) || refuse_apart(T)
    return statements
end

"If not, one field's update could change what the next reads, and a fault could come between them."
function are_one_kernel(statements::Vector{Statement})::Bool
    length(statements) <= 1 && return true
    block = Block(device(statements[1].destination))
    try
        return kernel_count(foldl(add!, statements; init = block)) == 1
    finally
        release(block)
    end
end

refuse_apart(T::DataType) = throw(
    ArgumentError(
        "the fields of $T are updated one by one, so the sources and indices must not read " *
        "those fields of the destination, and there may be at most 32. `copy` what reads them.",
    ),
)

function opened(@nospecialize(tree), destination::Node, targets::Vector{Node}, provisos::Provisos)
    mentions(tree, destination) || return last(push!(provisos.arguments, evaluate(tree)))
    if !(tree isa Call)
        pending = Any[Pending(target, Step[]) for target in targets]
        return is_destination(tree, destination) ? Opened(destination.type, pending) : Refused()
    end
    inputs = Any[tree.f, (opened(x, destination, targets, provisos) for x in tree.arguments)...]
    (tree.f isa Functor || any(x -> x isa Union{Refused,Unstorable}, inputs)) && return Refused()
    trace, values, reads =
        Tracer.traced(Any[x isa Union{Node,Opened} ? Varying{x.type}() : x for x in inputs])
    trace.type === nothing && return Refused()
    for step in trace.kernel
        values[step.number] = pending_step(step, operands_of(step, values), inputs)
        values[step.number] isa Refused && return Refused()
    end
    push!(provisos.failures, value_of(trace.failure, values))
    append!(provisos.reads, reads)
    return Opened(trace.type, Any[value_of(leaf, values) for leaf in trace.leaves])
end

"A use of the destination that is no update."
struct Refused end

function pending_step(step::Tracer.Step, operands::Vector{Any}, inputs::Vector{Any})
    f = step.f
    if f isa Input && inputs[f.number] isa Opened
        (; type, leaves) = inputs[f.number]
        return type <: Element ? leaves[1] : inputs[f.number]
    end
    f isa Field && operands[1] isa Opened && return operands[1].leaves[f.number]
    places = Base.findall(x -> x isa Pending, operands)
    isempty(places) && return built(step, operands, inputs)
    length(places) == 1 || return Refused()
    (; target, steps) = pending = operands[places[1]]::Pending
    (f isa Type || f === convert) && step.type === target.type && return pending
    if f === muladd && places[1] == 3
        return Pending(target, [steps; Step(+, apply(*, operands[1:2]))])
    end
    is_update = length(operands) == 2 && among(f, places[1] == 1 ? UPDATES : ASSOCIATIVE)
    return is_update ? Pending(target, [steps; Step(f, operands[3 - places[1]])]) : Refused()
end

"""
A view through a mesh's cells stands for their corners, which other cells share. So an update goes
corner by corner, whatever its function means for a whole tuple.
"""
function by_corners(@nospecialize(tree), destination::Node)
    (tree isa Call && among(tree.f, UPDATES) && mentions(tree, destination)) || return tree
    arguments = Any[by_corners(argument, destination) for argument in tree.arguments]
    return Call(ByCorners{destination.type}(tree.f), arguments)
end

"`f` at each corner, as a `T`. An argument has a value for each corner, or one for them all."
struct ByCorners{T,F}
    f::F
end

ByCorners{T}(f::F) where {T,F} = ByCorners{T,F}(f)

function ((; f)::ByCorners{T})(arguments...) where {T}
    count = sizeof(T) ÷ sizeof(eltype(T))
    at(x, k) = nesting(typeof(x)) == nesting(T) ? only_of_length(x, count)[k] : x
    return T(ntuple(k -> f(map(x -> at(x, k), arguments)...), Val(count)))
end

nesting(::Type{T}) where {T} = T <: Union{Tuple,AbstractArray} ? 1 + nesting(eltype(T)) : 0

only_of_length(x, count::Int) =
    length(x) == count ? x : throw(DimensionMismatch("$(length(x)) values for $count corners"))
