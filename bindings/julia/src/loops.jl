# A function that cannot be translated. On the CPU a compiled Julia loop computes it into an array,
# just before each operation that uses it.

"An array whose elements the library cannot hold, such as strings."
struct Unstorable
    array::AbstractArray
end

const UNSTORABLE = "the elements of one of its arrays are not `isbits`"

sizes_of(x::Unstorable)::Vector{Int} = Int[size(x.array)...]

mutable struct Loop
    const f::Any
    const arguments::Vector{Any} # their own loops have run before this one does
    const elements::Node         # has the size of the result, and skips where `f` is not called
    const result::Array
    const refusal::FusionError   # for a GPU
end

function looped(@nospecialize(f), arguments::Vector{Any}, @nospecialize(statement), why::String)
    types = Any[argument_type(x) for x in arguments]
    refusal = FusionError(f, types, why)
    parts, whole = joined(Node[x for x in arguments if x isa Node]), scalar(true)
    statement === nothing || (whole = statement()::Node)
    device(parts) == device(whole) == cpu() || throw(refusal)
    elements = without_loops(reaching(whole, arguments))
    sizes = joined_sizes(Any[arguments..., whole])
    inferred = invokelatest(Base.promote_op, f, types...)
    R = invokelatest(promote_type, Base.uniontypes(inferred)...)
    own = Any[x isa Node ? without_loops(x) : x for x in arguments]
    loop = Loop(f, own, elements, Array{is_storable(R) ? R : Any}(undef, sizes...), refusal)
    is_storable(R) || return computed_now(loop, merged(whole.loops, parts.loops))
    node = inherit!(reaching(in_place(loop.result)::Node, arguments), parts)
    node.loops = Any[merged(whole.loops, parts.loops)..., loop]
    return assuming(node, [Tracer.world_read()])
end

"As `tied`, but not null where an argument is, since the loop gives that to its function."
reaching(node::Node, arguments::Vector{Any})::Node =
    tied(node, Any[is_nullable(x) ? fill_null(x) : x for x in arguments])

function without_loops(node::Node)::Node
    other = twin(node)
    other.loops = NONE
    return other
end

"Only the values can tell their type, so it runs at once, and again for each use of a view."
function computed_now(loop::Loop, earlier::Vector{Any})
    (; f, arguments, result, refusal) = loop
    if recording() !== nothing
        why = "$(refusal.reason), and Julia cannot infer the `isbits` type that a block needs of it"
        throw(FusionError(refusal.f, refusal.arguments, why))
    end
    run_loops(earlier, cpu())
    wanted = compute!(loop)
    found = Base.unique(typeof(result[k]) for k in eachindex(result) if wanted[k])
    R = isempty(found) ? Bool : invokelatest(promote_type, found...)
    if is_readable(R)
        elements = Array{R}(undef, size(result))
        elements[wanted] = result[wanted]
        return assuming(reaching(collected(elements), arguments), [NEVER_HOLDS])
    end
    # No operation will meet the faults, so these copies throw them.
    all(wanted) || invokelatest(call_where!, result, f, .!wanted, map(elements_of, arguments)...)
    return Unstorable(isempty(size(result)) ? fill(result[]) : map(identity, result))
end

elements_of(@nospecialize(x)) = x isa Unstorable ? x.array : Ref(x)
elements_of(node::Node)::Array =
    download!(Array{element_type(node)}(undef, sizes_of(node)...), node)

"Run the loops that an operation on `target` needs."
@noinline function run_loops(loops::Vector{Any}, target::Device)::Nothing
    target == cpu() || throw((loops[1]::Loop).refusal)
    return foreach(compute!, loops)
end

"""
Call `f` wherever no element is skipped or a fault, and say where that is. The operation that reads
the result meets those itself.
"""
function compute!((; f, arguments, elements, result)::Loop)::Array{Bool}
    wanted = despite_faults(fill(false, size(result)), elements)
    values = map(x -> x isa Node ? on_host_despite_faults(x) : elements_of(x), arguments)
    GC.@preserve arguments invokelatest(call_where!, result, f, wanted, values...)
    return wanted
end

"A node's elements as an `Array`, which is its own memory if that is one."
function on_host_despite_faults(node::Node)::Array
    T, sizes = element_type(node), Tuple(sizes_of(node))
    Missing <: T && return with_missing!(despite_faults, Array{T}(undef, sizes), node)
    is_dense(node) || return despite_faults(Array{T}(undef, sizes), node)
    check_borrowed(node)
    return unsafe_wrap(Array, Ptr{T}(Raw.ixv_array_data(Words(node))), sizes)
end

function is_dense(node::Node)::Bool
    (kind(node) == Raw.IXV_KIND_MEMORY && rank(node) == 1 && extent(node, 1) > 0) || return false
    return GC.@preserve node unsafe_load(Raw.ixv_array_strides(Words(node))) == max(node.width, 1)
end

function despite_faults(copy::Array, source::Node)::Array
    try
        run!(in_place(copy), nothing, source, "")
    catch failure
        failure isa Fault || rethrow()
    end
    return copy
end

function call_where!(result::Array, f::F, wanted, values::Vararg{Any,M}) where {F,M}
    calls = Broadcast.preprocess(nothing, Broadcasted(f, values, axes(result)))
    @inbounds for k in CartesianIndices(result)
        wanted[k] && (result[k] = calls[k])
    end
end
