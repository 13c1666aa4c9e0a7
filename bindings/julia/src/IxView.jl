"""
Checked array views on GPUs and CPUs. A dotted statement over [`ixview`](@ref)s runs as one
kernel, and a bad index becomes an [`IxView.BoundsError`](@ref).

    ixview(data, idx) .+= 1.0
    IxView.synchronize()

A [`Functor`](@ref) adds a function of your own. See also [`reduce`](@ref), [`reduce_groups`](@ref),
[`accumulate`](@ref), [`sort`](@ref), [`filter`](@ref) and [`Table`](@ref).
"""
module IxView

using Base: @nospecializeinfer
using Base.Broadcast: Broadcast, Broadcasted, DefaultArrayStyle
using Dates: Dates, Date, DateTime, Time
using Libdl: Libdl
using LinearAlgebra: LinearAlgebra, Adjoint, Transpose

export ixview, @ixviews

include("public.jl")
include("raw.jl")
include("library.jl")
include("errors.jl")
include("registry.jl")
include("queues.jl")
include("plans.jl")
include("memory.jl")
include("exit.jl")
include("residents.jl")
include("nodes.jl")
include("records.jl")
include("types.jl")
include("results.jl")
include("nulls.jl")
include("times.jl")
include("host.jl")
include("foreign.jl")
include("prepared.jl")
include("indexing.jl")
include("recipes.jl")
include("conversion.jl")
include("functions.jl")
include("translation.jl")
include("renewal.jl")
include("loops.jl")
include("statements.jl")
include("blocks.jl")
include("accumulation.jl")
include("fused.jl")
include("direct.jl")
include("broadcast.jl")
include("small.jl")
include("arrays.jl")
include("copies.jl")
include("scalars.jl")
include("callers.jl")
include("masks.jl")
include("transposes.jl")
include("wrappers.jl")
include("aliasing.jl")
include("macro.jl")
include("callbacks.jl")
include("functors.jl")
include("each.jl")
include("reductions.jl")
include("totals.jl")
include("maps.jl")
include("finding.jl")
include("algebra.jl")
include("sorting.jl")
include("scans.jl")
include("extremes.jl")
include("groups.jl")
include("leafwise.jl")
include("null_reductions.jl")
include("searching.jl")
include("distinct.jl")
include("tables.jl")
include("compaction.jl")
include("formats.jl")
include("encoding.jl")
include("decoding.jl")
include("rows.jl")
include("predicates.jl")
include("arrow.jl")
include("dlpack.jl")
include("block_syntax.jl")
include("recording.jl")
include("block_reductions.jl")

function __init__()
    Raw.bind(open_library())
    watch_exit()
end

include("precompile.jl")

end
