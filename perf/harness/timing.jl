"Times contenders against each other by the rule in timing.py, and prints rows (see rows.py)."
module Timing

using Random: Xoshiro, shuffle!

const FEWEST_ROUNDS = 3
const SECONDS = parse(Float64, get(ENV, "PERF_SECONDS", "0.25"))
const MUST_WAIT = Ref(haskey(ENV, "PERF_TAKE_TURNS"))

"Until now, other programs may have been running too: see runner.py."
function wait_for_turn()
    MUST_WAIT[] || return
    MUST_WAIT[] = false
    println("ready")
    flush(stdout)
    readline()
end

function summarize(times::Vector{Float64})
    kept = sort(times[(length(times) ÷ 10 + 1):end])
    quartile(k) = kept[k * length(kept) ÷ 4 + 1]
    return (; median = quartile(2), spread = (quartile(3) - quartile(1)) / quartile(2))
end

"Each name's median and spread, where `microseconds(name)` runs that contender once."
function measure(microseconds, names::Vector{String}, most_rounds::Int)
    wait_for_turn()
    times, rng, deadline = Dict(name => Float64[] for name in names), Xoshiro(1), Inf
    for round in 1:most_rounds
        foreach(name -> push!(times[name], microseconds(name)), shuffle!(rng, copy(names)))
        deadline = min(deadline, time() + SECONDS)
        (SECONDS == 0 || round >= FEWEST_ROUNDS && time() > deadline) && break
    end
    return Dict(name => summarize(values) for (name, values) in times)
end

function report(table::String, case::String, times, ours::String, peer::String; goal = 0)
    println(
        """{"table": "$table", "case": "$case", "value": $(times[ours].median), """,
        """"spread": $(times[ours].spread), "peer": "$peer", """,
        """"peer_value": $(times[peer].median), "goal": $goal, "software": "Julia $VERSION"}""",
    )
end

"A row with no peer, whose `goal` is the most that it should be."
function report(table::String, case::String, time, unit::String; goal = 0)
    println(
        """{"table": "$table", "case": "$case", "value": $(time.median), "unit": "$unit", """,
        """"spread": $(time.spread), "goal": $goal, "software": "Julia $VERSION"}""",
    )
end

"Run the tables that the arguments name. One's failure leaves the others to run."
function run_tables(tables::Pair...)
    known = Dict(tables)
    !isempty(ARGS) && ARGS ⊆ keys(known) || error("the arguments must be some of $(keys(known))")
    for table in ARGS
        try
            known[table](table)
        catch problem
            showerror(stderr, problem, catch_backtrace())
            wait_for_turn()
            println("""{"failed": "$table"}""")
        end
    end
end

end
