# What a statement costs where its work is next to nothing: in a hot loop, and in a new process.

const CALLS = 1000

# The update stays a call, or the compiler could test its indices once for all the rounds.
@noinline add_element(r, dofs, fe) = (@ixviews r[dofs] .+= fe; nothing)
@noinline add_one(x, i, _) = (ixview(x, i) .+= 1.0; nothing)

repeated(update::F, r, dofs, fe) where {F} = foreach(_ -> update(r, dofs, fe), 1:CALLS)

"Report its time, and give the bytes that it allocates."
function time_update(table::String, case::String, update::F, dofs, fe)::Int where {F}
    r = zeros(100)
    repeated(update, r, dofs, fe)
    r[dofs] == CALLS * fe && sum(r) == CALLS * sum(fe) || error("the result of $case is wrong")
    times = Timing.measure(_ -> 1e9 * @elapsed(repeated(update, r, dofs, fe)) / CALLS, [OURS], 501)
    Timing.report(table, case, times[OURS], "ns"; goal = 150)
    return @allocated repeated(update, r, dofs, fe)
end

function time_updates(table::String)
    dofs, fe = [3, 4, 14, 13, 53, 54, 64, 63], collect(1.0:8.0)
    element, static = "`@ixviews r[dofs] .+= fe`", SVector.(Tuple.((dofs, fe)))
    bytes = [
        time_update(table, "$element, `Vector`s of 8", add_element, dofs, fe),
        time_update(table, "$element, `SVector`s of 8", add_element, static...),
        time_update(table, "`ixview(x, i) .+= 1.0`, 8 indices", add_one, dofs, ones(8)),
    ]
    iszero(bytes) || error("$CALLS of each small update allocated $bytes bytes")
    return nothing
end

"The milliseconds from before `using` until after the statement, with the default settings."
function first_statement(statement::String)::Float64
    program = """
        start = time_ns()
        using IxView
        x, i, v = zeros(1000), collect(1:1000), fill(2.0, 1000)
        $statement
        print((time_ns() - start) / 1e6)
        x == ones(1000) || error("the first statement's result is wrong")
        """
    julia = `$(Base.julia_cmd()) --startup-file=no --project=$(Base.active_project()) -e $program`
    return parse(Float64, read(addenv(julia, "IXVIEW_COMPILE" => nothing), String))
end

function time_first_statements(table::String)
    own = "limited(a) = a > 1 ? 1.0 : a * a; ixview(x, i) .+= limited.(ixview(v, i))"
    for (case, statement, goal) in (
        ("`using IxView` and a first statement", "ixview(x, i) .+= 1.0", 1000),
        ("`using IxView` and a first statement with an own function", own, 0),
    )
        times = Timing.measure(_ -> first_statement(statement), [OURS], 3)
        Timing.report(table, case, times[OURS], "ms"; goal)
    end
end
