# Combining records. The library combines numbers only, which is enough for an operator that treats
# each number in a record by itself, as `+` does those of a static vector.

"The key of `REDUCTIONS` by which `op` combines each leaf of two records `T`, or nothing."
@noinline function leaf_operators(@nospecialize(op), @nospecialize(T::Type))
    (T <: Element || !is_storable(T) || op isa Functor) && return nothing
    plain = op === Base.add_sum ? (+) : op === Base.mul_prod ? (*) : op
    trace, _, _ = Tracer.traced(Any[plain, Varying{T}(), Varying{T}()])
    (trace.type === T && trace.failure === Int32(0)) || return nothing
    operators = Any[leaf_operator(leaf, k) for (k, leaf) in enumerate(trace.leaves)]
    return nothing in operators ? nothing : operators
end

function leaf_operator(@nospecialize(step), k::Int)
    step isa Tracer.Step || return nothing
    is_leaf(x) = x isa Tracer.Step && x.f === Field(k) && x.arguments[1].f isa Input
    (length(step.arguments) == 2 && all(is_leaf, step.arguments) && allunique(step.arguments)) ||
        return nothing
    return built_in(step.f, step.type)
end

"As `leaf_operators`, for a function that has no other way."
function required_operators(@nospecialize(op), T::DataType)::Vector{Any}
    operators = leaf_operators(op, T)
    operators === nothing || return operators
    throw(
        ArgumentError(
            "cannot combine $T by $(function_name(op)), only by an operator that takes the sum, " *
            "product, minimum or maximum of each number in it. Base's functions take any.",
        ),
    )
end

"""
The records whose leaves are `combine(op, numbers, shift)`. If one operator does for all, `numbers`
has every leaf, along a first axis of its own, and `shift` is 1. Otherwise `shift` is 0.
"""
function by_leaves(@nospecialize(combine), operators::Vector{Any}, source::Node)::Node
    (; word, leaves, is_uniform) = layout(source.type)
    if is_uniform && allequal(operators)
        return as_records!(twin(cast(combine(operators[1], words(source), 1), word)), source.type)
    end
    each = Node[combine(op, field(source, k), 0) for (k, op) in enumerate(operators)]
    return records(source.type, Node[cast(node, leaf.type) for (node, leaf) in zip(each, leaves)])
end

@noinline function reduced_records(operators::Vector{Any}, source::Node, @nospecialize(dims))::Node
    sizes = reduced_axes(source, dims)[2]
    along = Int[axis for axis in 1:rank(source) if dims isa Colon || axis in dims]
    return by_leaves(operators, source) do op, numbers, shift
        totals = reduced(op, numbers, numbers.type, along .+ shift, nothing)
        return reshaped(totals, [fill(source.width, shift); sizes])
    end
end

function scanned_records(operators::Vector{Any}, source::Node, axis, exclusive::Bool)::Node
    if axis === nothing
        running = scanned_records(operators, flattened(source), 1, exclusive)
        return reshaped(running, sizes_of(source))
    end
    check_axis(axis)
    return by_leaves(operators, source) do op, numbers, shift
        return scanned(op, numbers, numbers.type, axis + shift, exclusive)
    end
end

"`combine(op, numbers, R, groups, order)` is `reduced_groups` or its like."
@noinline function grouped_records(
    @nospecialize(combine),
    operators::Vector{Any},
    source::Node,
    (; index, flags, sizes)::Groups,
    order::UInt32,
)::Node
    node = by_leaves(operators, source) do op, numbers, shift
        groups = Groups(index, flags, [fill(source.width, shift); sizes])
        return combine(op, numbers, numbers.type, groups, order)
    end
    return settled(node, device(node))
end
