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
    inferred = invokelatest(Base.promote_op, f, types...)
    R = invokelatest(promote_type, Base.uniontypes(inferred)...)
    is_storable(R) || return computed_now(Loop(f, arguments, Array{Any}(undef, sizes...), refusal))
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

"Only the values can tell their type, so it runs at once, and again for each use of a view."
function computed_now((; f, arguments, result, refusal)::Loop)
    if recording() !== nothing
        why = "$(refusal.reason), and Julia cannot infer the `isbits` type that a block needs of it"
        throw(FusionError(refusal.f, refusal.arguments, why))
    end
    wanted = compute!(result, f, arguments)
    found = Base.unique(typeof(result[k]) for k in eachindex(result) if wanted[k])
    R = isempty(found) ? Bool : invokelatest(promote_type, found...)
    if is_storable(R)
        elements = Array{R}(undef, size(result))
        elements[wanted] = result[wanted]
        return assuming(tied(collected(elements), arguments), [NEVER_HOLDS])
    end
    # No operation will meet the faults, so these copies throw them.
    all(wanted) || invokelatest(call_where!, result, f, .!wanted, map(elements_of, arguments)...)
    return Unstorable(isempty(size(result)) ? fill(result[]) : map(identity, result))
end

elements_of(@nospecialize(x)) = x isa Unstorable ? x.array : Ref(x)
elements_of(node::Node)::Array = download!(Array{node.type}(undef, sizes_of(node)...), node)

"Run the loops that an operation on `target` needs."
@noinline function run_loops(loops::Vector{Any}, target::Device)::Nothing
    target == cpu() || throw((loops[1]::Loop).refusal)
    return foreach(loop -> compute!(loop.result, loop.f, loop.arguments), loops)
end

"""
Call `f` wherever no argument is skipped or a fault, and say where that is. The operation that reads
the result meets those itself.
"""
function compute!(result::Array, @nospecialize(f), arguments::Vector{Any})::Array{Bool}
    wanted = despite_faults(fill(false, size(result)), tied(scalar(true), arguments))
    values = map(arguments) do x
        x isa Node ? despite_faults(Array{x.type}(undef, sizes_of(x)...), x) : elements_of(x)
    end
    invokelatest(call_where!, result, f, wanted, values...)
    return wanted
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
