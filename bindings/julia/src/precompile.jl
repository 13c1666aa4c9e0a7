# What is compiled with the package, so that a program's first statements need not wait for it.

# Below the typed surface everything works on untyped nodes.
precompile(open_library, ())
precompile(exception, (Ptr{Cvoid}, Vector{Node}))
precompile(change_each, (Any, Node, Int, Int))
precompile(reduced, (Any, Node, DataType, Any, Any))
precompile(sorted, (Node, Any, Bool))
precompile(scanned, (Any, Node, DataType, Int, Bool))
precompile(base_extremes, (Any, Node, Any))
precompile(reduced_groups, (Any, Node, DataType, Groups, UInt32))
precompile(first_appearances, (Node,))
precompile(masked_parts, (AbstractArray, Tuple, Symbol, Bool, UInt32))
precompile(store_masked!, (MaskedView, Any, String))
precompile(filtered, (Node, Node, Nothing))
precompile(kept_positions, (Node, Nothing))
precompile(compacted, (Node, Node, Node))
for rule in Set(values(RULES))
    precompile(rule, (Any, Vector{Any}))
end

function typical_function(point, limit)
    total = 0
    for x in point
        abs(x) > limit && break
        total += x < 0 ? sqrt(-x) : max(x, 2) * floor(Int, x)^2
    end
    total < 1e9 || error("too large")
    return (total / 2, sum(map(abs2, point)))
end

# Translating is dynamic dispatch, whose methods show only in a run.
function typical_statements()
    x, i = zeros(2), [2, 1]
    for (A, I) in ((x, i), (DeviceArray(x; device = cpu()), DeviceArray(i; device = cpu())))
        ixview(A, I) .+= 1.0
        ixview(A, I) .-= A
        @ixviews A[I] .+= 2 .* A[I .+ 0]
        Array(A)
    end
    points, cells = [(1.0, 2.0), (3.0, 4.0)], [(1, 2), (2, 1)]
    step = @fused begin
        x[cells] .+= lazy.(typical_function.(points[i], 5.0))
        total = sum(x)
    end
    step()
    for macro_call in (:(@ixviews A[i .+ 1] .+= f.(w, B[j, :])), :(@fused (s = sum(A); A[1] = s)))
        macroexpand(@__MODULE__, macro_call)
    end
    return synchronize()
end

# The package may be installed before the library is, and is then compiled without this.
if ccall(:jl_generating_output, Cint, ()) == 1 && has_library()
    Raw.bind(open_library())
    typical_statements()
    foreach(empty!, (CPU_QUEUES.entries, Tracer.TRACES, Tracer.CODES, SITES))
end
