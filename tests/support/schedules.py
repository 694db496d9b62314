"""A schedule on a real service."""

from uuid import UUID

from sqlalchemy import text

from tests.support.service import eventually


class Watched:
    def __init__(self, service, client=None, **keys):
        self.service, self.client = service, client or service.admin
        body = {"name": "watched", "cron": "0 0 29 2 *"} | keys
        response = self.client.post("/api/v1/schedules", json=body)
        assert response.status_code == 201, response.text
        self.id, self.secret = response.json()["id"], response.json().get("webhook_secret")
        self.path = f"/api/v1/schedules/{self.id}"

    def read(self):
        return self.client.get(self.path).json()

    def runs(self, purpose="schedule"):
        return self._items("runs", purpose=purpose)

    def alerts(self, **filters):
        return self._items("alerts", **filters)[::-1]

    def trigger(self):
        response = self.client.post(f"{self.path}/trigger")
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def fire(self):
        """The alerts that are open once a new run has been analysed."""
        self.trigger()
        return self.settled()

    def settled(self):
        eventually(lambda: not self.read()["busy"], 600)
        return self.alerts(state="open")

    def make_due(self, since="1 second"):
        due = "UPDATE schedules SET next_at = now() - CAST(:since AS interval) WHERE id = :id"
        with self.service.engine.begin() as connection:
            connection.execute(text(due), {"since": since, "id": UUID(self.id)})

    def _items(self, resource, **filters):
        filters |= {"schedule_id": self.id}
        return self.client.get(f"/api/v1/{resource}", params=filters).json()["items"]
