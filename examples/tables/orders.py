"""The largest paid orders in an Arrow table: filter, sort and take on each device, checked against pyarrow."""

import os

import ixview as ix
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

ROWS, LEAST_TOTAL, TOP = 200_000, 500.0, 1000


def random_orders() -> pa.Table:
    rng = np.random.default_rng(1)
    return pa.table(
        {
            "customer": pa.array([f"customer {number}" for number in rng.integers(0, 5000, ROWS)]),
            "city": pa.array(rng.choice(["Lagos", "Lima", "Oslo", "Pune"], ROWS)).dictionary_encode(),
            "day": pa.array(rng.integers(19_000, 20_000, ROWS, dtype=np.int32), pa.date32()),
            "price": pa.array(rng.integers(100, 10_000, ROWS) / 100, mask=rng.random(ROWS) < 0.05),
            "quantity": rng.integers(1, 20, ROWS),
            "paid": rng.random(ROWS) < 0.8,
        }
    )


def total(orders: ix.Table) -> ix.Array:
    """Lazy: it is computed inside the kernel that uses it."""
    return orders["price"] * orders["quantity"]


def largest(orders: ix.Table) -> ix.Table:
    wanted = (total(orders) > LEAST_TOTAL) & orders["paid"] & (orders["city"] != "Oslo")
    kept = ix.filter(orders, wanted)  # a null price drops its row
    return ix.take(kept, ix.argsort(total(kept), descending=True)[:TOP])


def largest_by_pyarrow(orders: pa.Table) -> pa.Table:
    orders = orders.append_column("total", pc.multiply(orders["price"], orders["quantity"]))
    kept = orders.filter((pc.field("total") > LEAST_TOTAL) & pc.field("paid") & (pc.field("city") != "Oslo"))
    return kept.sort_by([("total", "descending")]).drop_columns("total")[:TOP]


def run(orders: pa.Table, device: str) -> None:
    table = ix.table(orders, device=device)
    try:
        ix.take(table, [0, ROWS])
    except ix.BoundsError as error:
        print(f"{device}: {error}")
    else:
        raise SystemExit("a row past the end was not reported")

    result = largest(table)
    assert pa.table(result.to("cpu")).equals(largest_by_pyarrow(orders))
    print(f"{device}: the {len(result)} largest orders are pyarrow's. The first is by {result.row(0)['customer']}.")


if __name__ == "__main__":
    orders = random_orders()
    run(orders, "cpu")
    if ix.device_count("cuda") or os.environ.get("IXVIEW_TEST_GPU") == "1":
        run(orders, "cuda")
    else:
        print("Skipping the GPU: there is none.")
