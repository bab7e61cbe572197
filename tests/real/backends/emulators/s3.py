"""S3 and DynamoDB."""

import collections
import dataclasses
import hashlib
from collections.abc import Iterator
from xml.etree import ElementTree

import boto3

from .backend import BUCKET, Backend, Era, Settings
from .front import Front, Reply, Request, send
from .loopback import REF, process

TABLE = "locks"


class S3(Backend):
    """moto, for S3 and DynamoDB. `objects` and `tables` are boto3 clients."""

    type = "s3"
    endpoint = "http://127.0.0.1:4566"
    _PORT = 14566

    def _serve(self) -> Iterator[None]:
        with process([REF / "py/bin/moto_server", "-H", "127.0.0.1", "-p", str(self._PORT)], self._PORT):
            direct = {"endpoint_url": f"http://127.0.0.1:{self._PORT}", "region_name": "us-east-1"}
            self.objects = boto3.client("s3", **direct)
            self.tables = boto3.client("dynamodb", **direct)
            self.objects.create_bucket(Bucket=BUCKET)
            self.create_table(TABLE)
            self.front = Front(("127.0.0.1", 4566), self._answer)
            self.environment = {"AWS_ENDPOINT_URL": self.endpoint}
            yield

    def _answer(self, request: Request) -> Reply:
        if request.method == "PUT" and "acl" in request.query and request.body:
            request = dataclasses.replace(request, headers={**request.headers, **self._grant_headers(request.body)})
        return send(self._PORT, request)

    @staticmethod
    def _grant_headers(policy: bytes) -> dict[str, str]:
        """moto takes an object's ACL from headers alone. S3 also takes it from the body."""
        grantees = collections.defaultdict(list)
        for grant in ElementTree.fromstring(policy).iterfind(".//{*}Grant"):
            permission = grant.findtext("{*}Permission", "").lower().replace("_", "-")
            group, account = grant.findtext("{*}Grantee/{*}URI"), grant.findtext("{*}Grantee/{*}ID")
            grantees[permission].append(f'uri="{group}"' if group else f'id="{account}"')
        return {f"x-amz-grant-{permission}": ", ".join(names) for permission, names in grantees.items()}

    def settings(self, root: str, era: Era) -> Settings:
        common = {
            "bucket": BUCKET,
            "key": self.key(root),
            "region": "us-east-1",
            "dynamodb_table": TABLE,
            "skip_credentials_validation": True,
            "skip_metadata_api_check": True,
            "skip_requesting_account_id": True,
        }
        if era == "new":
            return {**common, "endpoints": {"s3": self.endpoint, "dynamodb": self.endpoint}, "use_path_style": True}
        endpoints = {"endpoint": self.endpoint, "dynamodb_endpoint": self.endpoint}
        return {**common, **endpoints, "force_path_style": True, "skip_get_ec2_platforms": True}

    def key(self, root: str, workspace: str = "default") -> str:
        return f"{root}/terraform.tfstate" if workspace == "default" else f"env:/{workspace}/{root}/terraform.tfstate"

    def url(self, key: str) -> str:
        return f"s3://{BUCKET}/{key}"

    def keys(self) -> list[str]:
        pages = self.objects.get_paginator("list_objects_v2").paginate(Bucket=BUCKET)
        return [entry["Key"] for page in pages for entry in page.get("Contents", [])]

    def read(self, key: str) -> bytes | None:
        try:
            return self.objects.get_object(Bucket=BUCKET, Key=key)["Body"].read()
        except self.objects.exceptions.NoSuchKey:
            return None

    def put(self, key: str, content: bytes, table: str | None = TABLE, **options: str) -> None:
        """Also puts the digest in the table, or Terraform would refuse the state. The options are boto3's."""
        self.objects.put_object(Bucket=BUCKET, Key=key, Body=content, **options)
        if table:
            self.put_item(f"{key}-md5", table, Digest=hashlib.md5(content).hexdigest())

    def is_locked(self, key: str, table: str = TABLE) -> bool:
        """By the table, as the settings have no `use_lockfile`."""
        return self.item(key, table) is not None

    def create_table(self, name: str) -> None:
        self.tables.create_table(
            TableName=name,
            BillingMode="PAY_PER_REQUEST",
            KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}],
        )

    def item(self, key: str, table: str = TABLE) -> dict[str, str] | None:
        """The lock of the state KEY, or with KEY-md5 its digest."""
        found = self.tables.get_item(TableName=table, Key={"LockID": {"S": f"{BUCKET}/{key}"}}).get("Item")
        return found and {name: value.get("S") for name, value in found.items()}

    def put_item(self, key: str, table: str = TABLE, **fields: str) -> None:
        item = {"LockID": f"{BUCKET}/{key}", **fields}
        self.tables.put_item(TableName=table, Item={name: {"S": value} for name, value in item.items()})
