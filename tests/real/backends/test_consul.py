"""The consul backend."""

import gzip
import json
import random
import time

import contract
import lab
from emulators.backend import checked
from emulators.consul import Consul
from emulators.front import Request
from lab import OLD, RESOURCE, Root, is_new_state, old_state


class ConsulBackend(contract.Contract, contract.Searchable, lab.BackendCase):
    emulator = Consul

    def test_gzip_is_kept_and_restore_gives_back_the_stored_bytes(self) -> None:
        stored = gzip.compress(OLD, compresslevel=1, mtime=12345)
        for inputs in ([".", "--remote"], ["URL"]):
            root = Root(self.backend, gzip=True)
            inputs = [root.url if word == "URL" else word for word in inputs]
            self.backend.put(root.key, stored)
            root.statemig("upgrade", *inputs).exits(0)
            self.assertEqual(json.loads(gzip.decompress(root.stored()))["version"], 4)
            root.init()
            root.plans_nothing()
            root.statemig("restore", *inputs).exits(0)
            self.assertEqual(root.stored(), stored)

    def test_a_state_that_outgrows_one_key_goes_into_chunks_and_comes_back(self) -> None:
        root = Root(self.backend)
        padding = "x" * (524_288 - len(old_state("x")) + 1)
        # Without its spaces the old state fits in one key, and the new one does not.
        old = json.dumps(json.loads(old_state(padding + "x" * 150)), separators=(",", ":")).encode()
        self.backend.put(root.key, old)
        root.upgrade().exits(0)
        self.assertEqual(len(json.loads(root.stored())["chunks"]), 2)
        root.init()
        self.assertEqual(root.terraform("output", "-raw", "padding").exits(0).out, padding + "x" * 150)
        root.statemig("restore", ".", "--remote").exits(0)
        self.assertEqual(root.stored(), old)
        self.assertEqual([key for key in self.backend.keys() if key.startswith(f"{root.key}/tfstate.")], [])

    def test_the_chunks_that_terraform_wrote_are_read_backed_up_and_put_back(self) -> None:
        root = Root(self.backend, gzip=True)
        noise = random.Random(1).randbytes(600_000).hex()
        (root.folder / "noise").write_text(noise)
        root.configure("new", RESOURCE + 'output "noise" {\n  value = file("noise")\n  sensitive = true\n}\n')
        root.init()
        root.terraform("apply", "-auto-approve").exits(0)
        keys = [root.key, *json.loads(root.stored())["chunks"]]
        before = [self.backend.read(key) for key in keys]

        root.upgrade("--rename", "null_resource.x=null_resource.y").exits(0)
        self.assertEqual(root.terraform("state", "list").exits(0).out, "null_resource.y\n")
        root.statemig("restore", ".", "--remote").exits(0)
        self.assertEqual([self.backend.read(key) for key in keys], before)

        self.backend.put(keys[1], b"\x1f damaged")
        root.upgrade().exits(1).says("gzip is damaged").says("delete the key")
        checked(self.backend.front.responder(Request("DELETE", f"/v1/kv/{root.key}")))
        root.statemig("restore", root.url).exits(0)
        self.assertEqual([self.backend.read(key) for key in keys], before)

    def test_the_session_is_renewed_while_a_write_is_slow(self) -> None:
        root = self.root()
        asked = len(self.backend.front.requests)

        def wait_for_a_renewal(request, forward):
            while is_new_state(request) and not any("/renew/" in r.target for r in self.backend.front.requests[asked:]):
                time.sleep(0.1)
            return forward(request)

        with self.hooked(wait_for_a_renewal):
            root.upgrade().exits(0)

    def test_the_token_and_the_datacenter_are_sent_and_no_lock_is_taken_if_it_is_off(self) -> None:
        root = self.root(access_token="the-token", datacenter="dc1", lock=False)
        root.upgrade().exits(0).hides("the-token")
        for request in self.requests_of(root):
            self.assertEqual(request.headers["x-consul-token"], "the-token")
            self.assertEqual(request.query["dc"], "dc1")
            self.assertNotIn(".lock", request.target)
