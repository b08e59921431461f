"""Race for the orb with WASD or the arrows. This hosts a game, and prints how others can join it."""

import argparse

from game import SHARED, build

import vitrail as v

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--address", default="127.0.0.1", help="0.0.0.0 lets other machines join")
    parser.add_argument("--port", type=int, default=47800)
    parser.add_argument("--join", nargs=2, metavar=("ADDRESS", "FINGERPRINT"))
    options = parser.parse_args()

    app = v.App(title="Orb")
    build(app)
    if options.join:
        v.join(app, options.join[0], SHARED, fingerprint=options.join[1])
    else:
        session = v.host(app, SHARED, options.port, options.address)
        name = "THIS_MACHINE" if options.address == "0.0.0.0" else options.address
        print(f"To join: python main.py --join {name}:{session.port} {session.fingerprint}", flush=True)
    app.run()
