"""What an editor needs: pairs followed as they are typed, and what to show at a place in one."""
