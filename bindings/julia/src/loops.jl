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
    const result::Array
    const refusal::FusionError   # for a GPU
end

function looped(@nospecialize(f), arguments::Vector{Any}, why::String)
    types = Any[x isa Unstorable ? eltype(x.array) : type_of(x) for x in arguments]
    refusal = f isa AtEachElement ? FusionError(f.f, types[2:end], why) : FusionError(f, types, why)
    parts, sizes = joined(Node[x for x in arguments if x isa Node]), joined_sizes(arguments)
    device(parts) == cpu() || throw(refusal)
    R = invokelatest(promote_type, Base.uniontypes(Base.promote_op(f, types...))...)
    is_storable(R) || return computed_now(f, arguments, sizes, refusal)
    own = Any[x isa Node ? without_loops(x) : x for x in arguments]
    loop = Loop(f, own, Array{R}(undef, sizes...), refusal)
    node = inherit!(tied(in_place(loop.result)::Node, arguments), parts)
    node.loops = Any[parts.loops..., loop]
    return assuming(node, [Tracer.world_read()])
end

function without_loops(node::Node)::Node
    other = twin(node)
    other.loops = NONE
    return other
end

"Only the values can tell their type, so it runs at once, and a lazy view of it at each use."
function computed_now(@nospecialize(f), arguments::Vector{Any}, sizes::Vector{Int}, refusal)
    if recording() !== nothing
        why = "$(refusal.reason), and Julia cannot infer the `isbits` type that a block needs of it"
        throw(FusionError(refusal.f, refusal.arguments, why))
    end
    values = Any[x isa Node ? elements_of(x) : broadcastable(x) for x in arguments]
    result = invokelatest(Broadcast.broadcast, f, values...)
    result = isempty(sizes) ? fill(result) : result isa BitArray ? Array(result) : result
    R = all(x -> x isa Element, result) ? mapreduce(typeof, promote_type, result; init = Bool) : Any
    is_storable(eltype(result)) || R === Any || (result = Array{R}(result))
    is_storable(eltype(result)) || return Unstorable(result)
    return assuming(tied(collected(Array(result)), arguments), [NEVER_HOLDS])
end

broadcastable(@nospecialize(x)) = x isa Unstorable ? x.array : Ref(x)

elements_of(node::Node)::Array = download!(Array{node.type}(undef, sizes_of(node)...), node)

"Run the loops that an operation on `target` needs."
@noinline function run_loops(loops::Vector{Any}, target::Device)::Nothing
    target == cpu() || throw((loops[1]::Loop).refusal)
    for loop::Loop in loops
        # The operation meets the same faults and skips, so here they only keep `f` from being called.
        wanted = fill(false, size(loop.result))
        despite_faults(wanted, tied(scalar(true), loop.arguments))
        values = map(loop.arguments) do x
            x isa Node ? despite_faults(Array{x.type}(undef, sizes_of(x)...), x) : broadcastable(x)
        end
        invokelatest(call_where!, loop.result, loop.f, wanted, values...)
    end
end

function despite_faults(copy::Array, source::Node)::Array
    try
        run!(in_place(copy), nothing, source, "")
    catch failure
        failure isa Fault || rethrow()
    end
    return copy
end

function call_where!(result::Array, f::F, wanted::Array{Bool}, values::Vararg{Any,M}) where {F,M}
    calls = Broadcast.preprocess(nothing, Broadcasted(f, values, axes(result)))
    @inbounds for k in CartesianIndices(result)
        wanted[k] && (result[k] = calls[k])
    end
end
