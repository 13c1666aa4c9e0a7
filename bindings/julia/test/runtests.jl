# Every test of behaviour runs on each back end, and compares with Base.
#
#   runtests.jl [WORD...]  only the parts whose names contain a word, such as gpu/ or faults
#   runtests.jl '!WORD'    all but those
#   IXVIEW_TEST_SHARD=k/n  every nth of the chosen parts, from the kth
#   IXVIEW_TEST_GPU=1      a missing GPU is a failure
#   IXVIEW_TEST_SCALE=n    n times as many random cases, and those that take long to compile

include("compiled.jl")
include("users.jl")

module Suite

# Each test runs once or twice, so optimising it would take far longer than running it.
Base.Experimental.@compiler_options optimize = 0 compile = min infer = false

using ..Compiled
using ..Users
using ..Users.StaticVectors
using Dates
using IxView
using IxView: Column, DeviceArray, Functor, Table, bulk, for_each!, lazy, prepare
using LinearAlgebra
using Random
using Test

include("support.jl")
include("unread.jl")
include("views.jl")
include("wrappers.jl")
include("generic.jl")
include("statements.jl")
include("functions.jl")
include("records.jl")
include("fused.jl")
include("plans.jl")
include("faults.jl")
include("delivery.jl")
include("prepared.jl")
include("ordered.jl")
include("functors.jl")
include("callbacks.jl")
include("reductions.jl")
include("sorts.jl")
include("scans.jl")
include("searches.jl")
include("groups.jl")
include("masks.jl")
include("compaction.jl")
include("tables.jl")
include("arrow.jl")
include("nulls.jl")
include("columns.jl")
include("dlpack.jl")
include("arithmetic.jl")
include("programs.jl")
include("blocks.jl")
include("cases.jl")
include("inference.jl")
include("runtime.jl")
include("extension.jl")
include("memory.jl")
include("manual.jl")

const ON_EACH_DEVICE = [
    "views" => test_views,
    "arrays" => test_array_functions,
    "aliasing" => test_aliasing,
    "wrappers" => test_wrappers,
    "generic" => test_generic_functions,
    "leafwise" => test_generic_records,
    "elements" => test_single_elements,
    "statements" => test_statements,
    "translation" => test_translation,
    "records" => test_records,
    "cells" => test_cells,
    "fused" => test_fused,
    "plans" => test_plans,
    "graphs" => test_graphs,
    "macros" => test_macros,
    "faults" => test_faults,
    "dropping" => test_dropping,
    "tasks" => test_ended_tasks,
    "exit" => test_exit,
    "prepared" => test_prepared,
    "ordered" => test_ordered,
    "functors" => test_functors,
    "reductions" => test_reductions,
    "sorts" => test_sorts,
    "scans" => test_scans,
    "extremes" => test_extremes,
    "searches" => test_searches,
    "unique" => test_unique,
    "groups" => test_groups,
    "masks" => test_masks,
    "compaction" => test_compaction,
    "tables" => test_tables,
    "arrow" => test_arrow,
    "nulls" => test_nulls,
    "comparisons" => test_comparisons,
    "nested" => test_nested,
    "dlpack" => test_dlpack,
    "algebra" => test_algebra,
    "arithmetic" => test_arithmetic,
    "programs" => test_programs,
    "blocks" => test_blocks,
    "cases" => test_cases,
    "inference" => test_inference,
    "runtime" => test_runtime,
]

const PARTS = Pair{String,Function}[
    "host/arrays" => test_host_arrays,
    "host/aliasing" => test_host_aliasing,
    "host/callers" => test_callers,
    "host/loops" => test_loops,
    "host/small" => test_small_statements,
    "host/loading" => test_loading,
    "host/names" => test_names,
    "host/readme" => test_readme,
    "host/callbacks" => test_callbacks,
    "cuda/extension" => test_extension,
    "cuda/functors" => test_foreign_functors,
    "cuda/masks" => test_foreign_masks,
    "cuda/tables" => test_foreign_tables,
    "cuda/manual" => test_manual,
    "cuda/room" => test_room,
    "gpu/streams" => test_streams,
    "gpu/behind" => test_results_behind_a_fault,
    "gpu/full" => test_full_gpu,
]
for (prefix, device) in ("cpu" => IxView.cpu(), "gpu" => IxView.gpu())
    append!(PARTS, ["$prefix/$name" => () -> test(device) for (name, test) in ON_EACH_DEVICE])
end
# It loads packages, which would change what the parts after it see.
push!(PARTS, "host/packages" => test_standard_packages)

for wanted in lstrip.(ARGS, '!')
    any(part -> occursin(wanted, part.first), PARTS) && continue
    error("no part's name contains `$wanted`. The parts are ", join(first.(PARTS), ", "))
end
included = filter(!startswith('!'), ARGS)
excluded = lstrip.(filter(startswith('!'), ARGS), '!')
chosen = filter(PARTS) do (name, _)
    (isempty(included) || any(occursin(name), included)) && !any(occursin(name), excluded)
end
shard, shards = parse.(Int, split(get(ENV, "IXVIEW_TEST_SHARD", "1/1"), '/'))
chosen = chosen[shard:shards:end]

@testset "IxView" verbose = true begin
    if IxView.gpu_count() == 0
        filter!(part -> !startswith(part.first, "gpu/"), chosen)
        @testset "no GPU" test_missing_gpu()
    end
    @testset "$name" for (name, test) in chosen
        test()
    end
end

end
