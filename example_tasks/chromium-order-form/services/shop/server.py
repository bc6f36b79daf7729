"""A stationery shop with an order form. It appends each order to orders.jsonl, and serves its receipt."""

import html
import json
import os
import uuid
from datetime import UTC, datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

ORDERS_FILE = Path(os.environ["REA_RECORDS_DIRECTORY"], "orders.jsonl")
PRICES = {"Fountain pen": 18, "Ink bottle": 6, "Notebook": 4}
FORM = """<!doctype html><title>Quill Stationery</title><h1>Quill Stationery</h1>
<form method="post" action="/orders">
<p><label>Customer <input name="customer" autocomplete="off" autofocus required></label>
<p><label>Item <select name="item">{options}</select></label>
<p><label>Quantity <input name="quantity" type="number" min="1" value="1" required></label>
<p><button>Place order</button></form>"""
CONFIRMATION = """<!doctype html><title>Order placed</title><h1>Order placed</h1><pre>{receipt}</pre>
<p><a href="/receipts/{order_id}" autofocus>Download the receipt</a><p><a href="/">Place another order</a>"""
receipts = {}


class ShopHandler(BaseHTTPRequestHandler):
    def send_text(self, text, content_type="text/html", status=HTTPStatus.OK, headers=()):
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        section, _, order_id = urlsplit(self.path).path.strip("/").partition("/")
        if not section:
            self.send_text(FORM.format(options="".join(f"<option>{item}</option>" for item in PRICES)))
        elif section == "orders" and order_id in receipts:
            self.send_text(CONFIRMATION.format(receipt=html.escape(receipts[order_id]), order_id=order_id))
        elif section == "receipts" and order_id in receipts:
            disposition = ("Content-Disposition", 'attachment; filename="receipt.txt"')
            self.send_text(receipts[order_id], "text/plain", headers=[disposition])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if form.get("item") not in PRICES or not form.get("quantity", "").isdecimal() or "customer" not in form:
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        order_id, customer, item, quantity = str(uuid.uuid4()), form["customer"], form["item"], int(form["quantity"])
        order = {"id": order_id, "time": datetime.now(UTC).isoformat()}
        order |= {"customer": customer, "item": item, "quantity": quantity}
        with ORDERS_FILE.open("a", encoding="utf-8") as stream:
            stream.write(json.dumps(order) + "\n")
        receipts[order_id] = f"Receipt for {customer}\n{quantity} x {item}\nTotal: {quantity * PRICES[item]} EUR\n"
        self.send_text("", status=HTTPStatus.SEE_OTHER, headers=[("Location", f"/orders/{order_id}")])


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), ShopHandler).serve_forever()
