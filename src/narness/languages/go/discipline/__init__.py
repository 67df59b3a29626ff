"""What test discipline needs: finding, reading and replaying tests."""
